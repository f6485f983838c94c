package org.tablehaul.scan;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;

/**
 * The unread ranges of a scan. It is stored in checkpoints, and valid only for the same table, filter and select.
 *
 * @param cursors disjoint ranges; all keys outside them have been read
 * @param filtersLocally whether the cursors belong to the wider query of a {@link LocalFilter}
 */
public record ScanPosition(
        Mode mode,
        List<Cursor> cursors,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean filtersLocally) {
    /** The extent to which the scan depends on the order of the service's results. */
    public enum Mode {
        /** One query so far, paged by its continuation tokens, which is correct in any order. */
        WHOLE,
        /** Several queries. If results prove unsorted, entities may have been missed, so the scan restarts. */
        SPLIT,
        /** One query to the end, as for a service that does not sort. */
        SERIAL
    }

    public ScanPosition {
        cursors = List.copyOf(cursors);
    }

    public ScanPosition(Mode mode, List<Cursor> cursors) {
        this(mode, cursors, false);
    }

    ScanPosition withLocalFilter() {
        return new ScanPosition(mode, cursors, true);
    }

    public static ScanPosition createInitial() {
        return new ScanPosition(Mode.WHOLE, List.of(Cursor.fromRange(KeyRange.ALL)));
    }

    public boolean isFinished() {
        return cursors.isEmpty();
    }
}
