package org.tablehaul.sim;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.tablehaul.entity.EntityKey;

/** Returns the rows of a key range in the order of query results, then null. A key is sufficient to resume the scan. */
public final class Scan {
    private static final int RUN_COUNT = 4;

    private final SimulatedTable table;
    private final KeyRange range;
    private final int runCount;
    private int runIndex;
    private Supplier<@Nullable Row> rowCursor;

    public Scan(SimulatedTable table, KeyRange range, Behaviour.Order order, Optional<EntityKey> resumeKey) {
        this.table = table;
        this.range = range;
        runCount = order == Behaviour.Order.SORTED ? 1 : RUN_COUNT;
        runIndex = resumeKey.map(this::getRunIndex).orElse(0);
        rowCursor = table.openCursor(
                resumeKey.map(range::withLowerBound).orElse(range).from());
    }

    private int getRunIndex(EntityKey key) {
        return runCount == 1 ? 0 : Math.floorMod(Checksum.of(key), runCount);
    }

    public @Nullable Row readNextRow() {
        while (true) {
            Row row = rowCursor.get();
            if (row == null || !range.isBelowUpperBound(row.getKey())) {
                if (++runIndex >= runCount) {
                    return null;
                }
                rowCursor = table.openCursor(range.from());
            } else if (getRunIndex(row.getKey()) == runIndex) {
                return row;
            }
        }
    }
}
