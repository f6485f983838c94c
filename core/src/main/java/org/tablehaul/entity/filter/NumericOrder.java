package org.tablehaul.entity.filter;

import java.math.BigDecimal;
import org.tablehaul.entity.EdmType;
import org.tablehaul.entity.Value;

/** Orders Int32, Int64 and Double values by their exact numeric value. */
final class NumericOrder {
    /** Every integer up to this magnitude converts to a double without rounding. */
    private static final long MAX_EXACT_INTEGER = 1L << 53;

    private NumericOrder() {}

    /** Compares two numbers, neither of which may be NaN. -0.0 equals 0. */
    static int compare(Value left, Value right) {
        if (left.type() != EdmType.DOUBLE && right.type() != EdmType.DOUBLE) {
            return Long.compare(left.number(), right.number());
        }
        boolean mayRound = isLargeInteger(left) || isLargeInteger(right);
        if (mayRound && Double.isFinite(left.asDouble()) && Double.isFinite(right.asDouble())) {
            return toBigDecimal(left).compareTo(toBigDecimal(right));
        }
        // Adding zero turns -0.0 into 0.0.
        return Double.compare(left.asDouble() + 0.0, right.asDouble() + 0.0);
    }

    private static boolean isLargeInteger(Value value) {
        return value.type() == EdmType.INT64
                && (value.number() > MAX_EXACT_INTEGER || value.number() < -MAX_EXACT_INTEGER);
    }

    private static BigDecimal toBigDecimal(Value value) {
        return value.type() == EdmType.DOUBLE ? new BigDecimal(value.asDouble()) : BigDecimal.valueOf(value.number());
    }
}
