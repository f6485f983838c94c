package org.tablehaul.snapshot.catalog;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.tablehaul.snapshot.TableDirectory;
import org.tablehaul.storage.Store;

/** Detects tables that have snapshots below a root but no longer exist in their account. */
public final class DroppedTables {
    private DroppedTables() {}

    /**
     * A dropped table.
     *
     * @param isNewlyDetected whether no earlier export has marked it as dropped
     */
    public record DroppedTable(String table, CatalogEntry newestEntry, boolean isNewlyDetected) {}

    /**
     * Writes a marker into each dropped table's directory, so that a restore can warn about it.
     *
     * @param isMissing matches the table names that the export selects but the account does not list
     */
    public static List<DroppedTable> markDroppedTables(
            Store rootStore, String account, Predicate<String> isMissing, Instant now) throws IOException {
        List<DroppedTable> droppedTables = new ArrayList<>();
        for (String table : new TableDirectory(rootStore, "")
                .listSubdirectories().stream().filter(isMissing).toList()) {
            Catalog catalog = Catalog.load(new TableDirectory(rootStore, table), now);
            Optional<CatalogEntry> newestEntry =
                    catalog.findNewest(entry -> entry.getInfo().spec().account().equals(account));
            if (newestEntry.isPresent()) {
                boolean isNewlyDetected = !DroppedTableMarkers.isDropped(catalog);
                if (isNewlyDetected) {
                    DroppedTableMarkers.markTableDropped(catalog);
                }
                droppedTables.add(new DroppedTable(table, newestEntry.get(), isNewlyDetected));
            }
        }
        return droppedTables;
    }
}
