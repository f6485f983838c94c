package org.tablehaul.snapshot;

import java.util.BitSet;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.entity.Value;

/** The change that a row of a change set records. It is stored in a property whose name no table can use. */
public enum Operation {
    INSERT,
    UPDATE,
    DELETE,

    /** An increment cannot distinguish an insert from an update. */
    UPSERT;

    public static final String PROPERTY = "$op";

    @SuppressWarnings("ImmutableEnumChecker") // Value is immutable.
    private final Value value = Value.ofString(name().toLowerCase(Locale.ROOT));

    /** Returns {@code block} with the operation property added to each row. */
    public static EntityBlock addColumn(EntityBlock block, IntFunction<Operation> operationByRow) {
        return block.withValues(PROPERTY, row -> operationByRow.apply(row).value);
    }

    /** Returns {@code block} without the operation property. */
    public static EntityBlock removeColumn(EntityBlock block) {
        return block.withoutProperty(PROPERTY);
    }

    public static IntPredicate findDeletedRows(EntityBlock block) {
        BitSet deletedRows = new BitSet();
        block.findColumn(PROPERTY).ifPresent(column -> {
            for (int i = 0; i < column.getValueCount(); i++) {
                deletedRows.set(column.getRow(i), column.getValue(i).equals(DELETE.value));
            }
        });
        return deletedRows::get;
    }
}
