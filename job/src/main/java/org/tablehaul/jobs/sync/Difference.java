package org.tablehaul.jobs.sync;

import org.tablehaul.entity.EntityKey;

/**
 * One key under which the source and the target differ.
 *
 * @param version the Timestamp in the target, or {@link UndoFiles#ABSENT} for an insert
 * @param sourceFingerprint 0 for a delete
 * @param targetFingerprint 0 for an insert
 */
record Difference(EntityKey key, Change change, long version, long sourceFingerprint, long targetFingerprint) {
    boolean isInsert() {
        return change == Change.INSERT;
    }
}
