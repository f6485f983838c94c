package org.tablehaul.jobs.cat;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.tablehaul.schema.TableSchema;
import org.tablehaul.snapshot.Operation;
import org.tablehaul.snapshot.read.EntityHistory;

/**
 * The display order: a version's run and operation, the keys, Timestamp, the selected properties, and the others by
 * name.
 */
final class ColumnOrder implements Comparator<String> {
    private final Map<String, Integer> ranks = new HashMap<>();

    ColumnOrder(List<String> selectedProperties) {
        Stream.of(List.of(EntityHistory.RUN, Operation.PROPERTY), TableSchema.SYSTEM_PROPERTIES, selectedProperties)
                .flatMap(List::stream)
                .forEach(name -> ranks.putIfAbsent(name, ranks.size()));
    }

    @Override
    public int compare(String left, String right) {
        int rankComparison =
                Integer.compare(ranks.getOrDefault(left, ranks.size()), ranks.getOrDefault(right, ranks.size()));
        return rankComparison != 0 ? rankComparison : left.compareTo(right);
    }
}
