package org.tablehaul.jobs.export;

import org.tablehaul.entity.EntityBlock;
import org.tablehaul.format.PartFormat;
import org.tablehaul.snapshot.Operation;
import org.tablehaul.snapshot.compare.Fingerprints;

/** How the scan of a change set or an increment was saved in the staged snapshot, for {@link ChangeWriter} to read back. */
interface SavedScan {
    PartFormat getFormat();

    /** The hash function for the parent's side of the comparison. */
    Fingerprints getFingerprints();

    long[] readFingerprints(EntityBlock savedBlock);

    EntityBlock readEntities(EntityBlock savedBlock);

    /**
     * The scan of an increment, which saves complete entities. A checkpoint of format version 2 has them marked as
     * upserts.
     */
    record Entities(PartFormat format, Fingerprints fingerprints) implements SavedScan {
        @Override
        public PartFormat getFormat() {
            return format;
        }

        @Override
        public Fingerprints getFingerprints() {
            return fingerprints;
        }

        @Override
        public long[] readFingerprints(EntityBlock savedBlock) {
            return fingerprints.hashEntities(readEntities(savedBlock));
        }

        @Override
        public EntityBlock readEntities(EntityBlock savedBlock) {
            return Operation.removeColumn(savedBlock);
        }
    }
}
