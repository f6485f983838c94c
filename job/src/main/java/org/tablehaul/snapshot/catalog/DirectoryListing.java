package org.tablehaul.snapshot.catalog;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tablehaul.snapshot.TableDirectory;
import org.tablehaul.storage.ListingEntry;
import org.tablehaul.storage.PendingFile;

/** The contents of a table's directory, from one recursive listing. */
public final class DirectoryListing {
    /** The subdirectories that may be snapshots, by name. */
    public final Map<String, SnapshotDirectorySummary> subdirectories = new HashMap<>();

    /** The files directly in the table's directory, by name. */
    final Map<String, ListingEntry> files = new HashMap<>();

    /** By run id, the entries of each staging directory, including the directory itself if the store lists it. */
    public final Map<String, List<ListingEntry>> stagingEntries = new HashMap<>();

    /** Temporary files that were not renamed to their final names. */
    public final List<ListingEntry> temporaryFiles = new ArrayList<>();

    private DirectoryListing() {}

    static DirectoryListing read(TableDirectory tableDirectory) throws IOException {
        DirectoryListing listing = new DirectoryListing();
        tableDirectory.store().walk(tableDirectory.path(), listing::addEntry);
        return listing;
    }

    private void addEntry(ListingEntry entry) {
        String[] segments = entry.path().split("/", 3);
        if (segments[0].equals(TableDirectory.STAGING_DIRECTORY)) {
            if (segments.length > 1) {
                stagingEntries
                        .computeIfAbsent(segments[1], id -> new ArrayList<>())
                        .add(entry);
            }
        } else if (segments.length <= 2 && !entry.isDirectory() && PendingFile.isTemporary(entry.path())) {
            temporaryFiles.add(entry);
        } else if (segments.length == 1 && !entry.isDirectory()) {
            files.put(segments[0], entry);
        } else if (!segments[0].startsWith(".")) {
            SnapshotDirectorySummary summary =
                    subdirectories.computeIfAbsent(segments[0], id -> new SnapshotDirectorySummary());
            if (segments.length == 1) {
                summary.isDirectory = true;
                summary.isOffline |= entry.isOffline();
            } else {
                summary.addFile(entry.path().substring(segments[0].length() + 1), entry);
            }
        }
    }
}
