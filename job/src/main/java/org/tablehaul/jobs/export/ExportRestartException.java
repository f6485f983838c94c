package org.tablehaul.jobs.export;

import org.tablehaul.base.Failure;

/** Signals that the scanned data cannot become the snapshot, so the export must restart with a new plan. */
class ExportRestartException extends Failure {
    ExportRestartException(String reason) {
        super(Kind.TEMPORARY, reason, null);
    }

    /** Retention has verified the snapshot that was just published, and has found that it cannot be restored. */
    static final class CorruptChainException extends ExportRestartException {
        CorruptChainException(String reason) {
            super(reason);
        }
    }
}
