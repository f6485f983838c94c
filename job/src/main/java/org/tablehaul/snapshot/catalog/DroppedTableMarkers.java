package org.tablehaul.snapshot.catalog;

import java.io.IOException;

/** The marker files in a table's directory that record that the table was dropped. */
public final class DroppedTableMarkers {
    private static final String DROPPED_PREFIX = "_dropped.";

    private DroppedTableMarkers() {}

    /**
     * Records that the account no longer has the table. The marker's name contains the next sequence number, so a
     * later snapshot invalidates it.
     */
    public static void markTableDropped(Catalog catalog) throws IOException {
        catalog.getTableDirectory()
                .store()
                .createIfAbsent(catalog.getTableDirectory().resolve(getMarkerName(catalog)), new byte[0]);
    }

    /** Whether an export has found the table missing since its newest snapshot. */
    public static boolean isDropped(Catalog catalog) {
        return catalog.getListing().files.containsKey(getMarkerName(catalog));
    }

    public static void deleteStaleMarkers(Catalog catalog) throws IOException {
        for (String name : catalog.getListing().files.keySet()) {
            if (name.startsWith(DROPPED_PREFIX) && !name.equals(getMarkerName(catalog))) {
                catalog.getTableDirectory()
                        .store()
                        .deleteFile(catalog.getTableDirectory().resolve(name));
            }
        }
    }

    private static String getMarkerName(Catalog catalog) {
        return DROPPED_PREFIX + catalog.getNextSequence();
    }
}
