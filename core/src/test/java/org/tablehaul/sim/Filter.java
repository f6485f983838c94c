package org.tablehaul.sim;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tablehaul.entity.EdmType;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;

/** A parsed {@code $filter}. */
public sealed interface Filter {
    /**
     * Returns whether the entity matches. {@code propertyLookup} returns a property's value by name, or null if it is
     * absent.
     */
    boolean matches(Function<String, @Nullable Value> propertyLookup);

    /** Whether any comparison refers to {@code property}. */
    default boolean hasProperty(String property) {
        if (this instanceof And andFilter) {
            return andFilter.terms().stream().anyMatch(term -> term.hasProperty(property));
        } else if (this instanceof Or orFilter) {
            return orFilter.left().hasProperty(property) || orFilter.right().hasProperty(property);
        } else if (this instanceof Not notFilter) {
            return notFilter.term().hasProperty(property);
        }
        return ((Comparison) this).name().equals(property);
    }

    /** Returns the comparisons that every match must satisfy, which are the only ones that the service can seek by. */
    default Stream<Comparison> getRequiredComparisons() {
        return Stream.empty();
    }

    /** Returns the range to scan: a PartitionKey range, or a RowKey range in one partition. */
    default KeyRange computeKeyRange() {
        KeyRange range = narrowRange(KeyRange.ALL, EntityKey.PARTITION_KEY, text -> new EntityKey(text, ""));
        return findKeyComparisons(EntityKey.PARTITION_KEY).stream()
                .filter(term -> term.operator.equals("eq"))
                .findFirst()
                .map(term ->
                        narrowRange(range, EntityKey.ROW_KEY, text -> new EntityKey(term.constant.content(), text)))
                .orElse(range);
    }

    private List<Comparison> findKeyComparisons(String keyName) {
        return getRequiredComparisons()
                .filter(term -> term.name.equals(keyName) && term.constant.type() == EdmType.STRING)
                .toList();
    }

    private KeyRange narrowRange(KeyRange initialRange, String keyName, Function<String, EntityKey> keyFactory) {
        KeyRange range = initialRange;
        for (Comparison term : findKeyComparisons(keyName)) {
            EntityKey boundKey = keyFactory.apply(term.constant.content());
            EntityKey successorKey = keyFactory.apply(KeyRange.getSuccessor(term.constant.content()));
            range = switch (term.operator) {
                case "eq" -> range.withLowerBound(boundKey).withUpperBound(successorKey);
                case "ge" -> range.withLowerBound(boundKey);
                case "gt" -> range.withLowerBound(successorKey);
                case "lt" -> range.withUpperBound(boundKey);
                case "le" -> range.withUpperBound(successorKey);
                default -> range;
            };
        }
        return range;
    }

    record And(List<Filter> terms) implements Filter {
        @Override
        public boolean matches(Function<String, @Nullable Value> propertyLookup) {
            for (int i = 0; i < terms.size(); i++) {
                if (!terms.get(i).matches(propertyLookup)) {
                    return false;
                }
            }
            return true;
        }

        @Override
        public Stream<Comparison> getRequiredComparisons() {
            return terms.stream().flatMap(Filter::getRequiredComparisons);
        }
    }

    record Or(Filter left, Filter right) implements Filter {
        @Override
        public boolean matches(Function<String, @Nullable Value> propertyLookup) {
            return left.matches(propertyLookup) || right.matches(propertyLookup);
        }
    }

    record Not(Filter term) implements Filter {
        @Override
        public boolean matches(Function<String, @Nullable Value> propertyLookup) {
            return !term.matches(propertyLookup);
        }
    }

    /**
     * Evaluates to false for any operator if the property is absent or has a different type than {@code constant}. All
     * numeric types are comparable.
     */
    record Comparison(String name, String operator, Value constant) implements Filter {
        @Override
        public boolean matches(Function<String, @Nullable Value> propertyLookup) {
            Value value = propertyLookup.apply(name);
            if (value == null || (value.type() != constant.type() && !(isNumber(value) && isNumber(constant)))) {
                return false;
            }
            if (value.type() == EdmType.DOUBLE && Double.isNaN(toDouble(value))) {
                return operator.equals("ne");
            }
            int comparisonResult = switch (value.type()) {
                case STRING, GUID -> value.content().compareTo(constant.content());
                case BINARY -> Arrays.compareUnsigned(toBytes(value), toBytes(constant));
                case INT32, INT64, DOUBLE -> toExactNumber(value).compareTo(toExactNumber(constant));
                default -> Long.compare(value.number(), constant.number());
            };
            return switch (operator) {
                case "eq" -> comparisonResult == 0;
                case "ne" -> comparisonResult != 0;
                case "gt" -> comparisonResult > 0;
                case "ge" -> comparisonResult >= 0;
                case "lt" -> comparisonResult < 0;
                default -> comparisonResult <= 0;
            };
        }

        @Override
        public Stream<Comparison> getRequiredComparisons() {
            return Stream.of(this);
        }

        private static boolean isNumber(Value value) {
            return value.type() == EdmType.INT32 || value.type() == EdmType.INT64 || value.type() == EdmType.DOUBLE;
        }

        /** Converts {@code value} to an exact decimal. An infinity maps to a number outside the range of a double. */
        private static BigDecimal toExactNumber(Value value) {
            if (value.type() != EdmType.DOUBLE) {
                return BigDecimal.valueOf(value.number());
            }
            double number = toDouble(value);
            return Double.isFinite(number) ? new BigDecimal(number) : new BigDecimal(number > 0 ? "1e400" : "-1e400");
        }

        private static double toDouble(Value value) {
            return Double.longBitsToDouble(value.number()) + 0.0;
        }

        private static byte[] toBytes(Value value) {
            return Base64.getDecoder().decode(value.content());
        }
    }
}
