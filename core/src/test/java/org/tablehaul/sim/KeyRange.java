package org.tablehaul.sim;

import org.jspecify.annotations.Nullable;
import org.tablehaul.entity.EntityKey;

/** The keys from {@code from}, inclusive, to {@code to}, exclusive. A null {@code to} means the end of the table. */
public record KeyRange(EntityKey from, @Nullable EntityKey to) {
    public static final KeyRange ALL = new KeyRange(new EntityKey("", ""), null);

    /** Returns the smallest string that sorts after {@code text}. */
    public static String getSuccessor(String text) {
        return text + '\0';
    }

    public KeyRange withLowerBound(EntityKey key) {
        return key.compareTo(from) > 0 ? new KeyRange(key, to) : this;
    }

    public KeyRange withUpperBound(@Nullable EntityKey key) {
        return key != null && isBelowUpperBound(key) ? new KeyRange(from, key) : this;
    }

    public KeyRange intersectWith(KeyRange other) {
        return withLowerBound(other.from).withUpperBound(other.to);
    }

    boolean isBelowUpperBound(EntityKey key) {
        return to == null || key.compareTo(to) < 0;
    }

    public boolean contains(EntityKey key) {
        return key.compareTo(from) >= 0 && isBelowUpperBound(key);
    }
}
