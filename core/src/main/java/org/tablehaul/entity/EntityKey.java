package org.tablehaul.entity;

import org.tablehaul.util.Surrogates;

/**
 * The primary key of an entity. Keys sort as in Azure Table Storage: by PartitionKey and then by RowKey, comparing
 * UTF-16 code units.
 *
 * @param partitionKey the PartitionKey, which may be empty
 * @param rowKey the RowKey, which may be empty
 */
@SuppressWarnings("InvalidBlockTag") // Error Prone rejects the standard tag @hidden on methods.
public record EntityKey(String partitionKey, String rowKey) implements Comparable<EntityKey> {
    /** The property name of the PartitionKey. */
    public static final String PARTITION_KEY = "PartitionKey";
    /** The property name of the RowKey. */
    public static final String ROW_KEY = "RowKey";

    /**
     * Returns whether either key contains an unpaired surrogate, which a URL cannot encode.
     *
     * @hidden
     */
    public boolean hasLoneSurrogate() {
        return Surrogates.hasLoneSurrogate(partitionKey) || Surrogates.hasLoneSurrogate(rowKey);
    }

    @Override
    public int compareTo(EntityKey other) {
        int partitionOrder = partitionKey.compareTo(other.partitionKey);
        return partitionOrder != 0 ? partitionOrder : rowKey.compareTo(other.rowKey);
    }

    @Override
    public String toString() {
        return Surrogates.escapeLoneSurrogates(
                "(PartitionKey " + Value.quote(partitionKey) + ", RowKey " + Value.quote(rowKey) + ")");
    }

    /**
     * Returns whether {@code property} is PartitionKey or RowKey.
     *
     * @hidden
     */
    public static boolean isKey(String property) {
        return property.equals(PARTITION_KEY) || property.equals(ROW_KEY);
    }
}
