package org.tablehaul.scan;

import org.tablehaul.entity.EntityKey;

/** The key order and alphabets observed by all segments of a scan. */
final class KeySpace {
    final KeyOrder order = new KeyOrder();
    final KeyNumbering partitionKeyNumbering = new KeyNumbering(order);
    final KeyNumbering rowKeyNumbering = new KeyNumbering(order);

    void addKey(EntityKey key) {
        partitionKeyNumbering.addKey(key.partitionKey());
        rowKeyNumbering.addKey(key.rowKey());
    }

    /**
     * Returns a slice from {@code origin} that takes about {@code seconds}, if its key density equals that of {@code
     * sample}.
     */
    Slice createSlice(EntityKey origin, Slice sample, double seconds) {
        String partitionKey = origin.partitionKey();
        EntityKey sampleStart = sample.firstKey();
        EntityKey sampleEnd = sample.end();
        double factor = seconds / sample.seconds();
        EntityKey end;
        if (sample.spansPartitions()) {
            // Any number of keys may begin with characters not seen yet, so the slice ends before those.
            end = Keys.getPartitionStart(partitionKeyNumbering
                    .extrapolateKey(partitionKey, sampleStart.partitionKey(), sampleEnd.partitionKey(), factor)
                    .orElseGet(partitionKeyNumbering::getFirstUnseenKey));
        } else {
            String endRowKey = Keys.isSamePartition(sampleStart, sampleEnd) ? sampleEnd.rowKey() : null;
            end = rowKeyNumbering
                    .extrapolateKey(origin.rowKey(), sampleStart.rowKey(), endRowKey, factor)
                    .map(rowKey -> new EntityKey(partitionKey, rowKey))
                    .orElse(Keys.getPartitionEnd(partitionKey));
        }
        return new Slice(origin, end, seconds);
    }
}
