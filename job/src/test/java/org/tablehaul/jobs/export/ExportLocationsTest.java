package org.tablehaul.jobs.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tablehaul.storage.StorageLocation;
import org.tablehaul.storage.StoreFactory;
import org.tablehaul.storage.StoreSettings;

class ExportLocationsTest {
    private static final StoreFactory STORE_FACTORY = new StoreFactory(
            new StoreSettings(Map.of(), Optional::empty, Optional::empty, Duration.ZERO, Duration.ZERO, () -> {}));

    @TempDir
    Path directory;

    private StorageLocation resolveLocation(String name) {
        return StorageLocation.parse(directory.resolve(name).toString());
    }

    private ExportLocations createLocations(String root) {
        return new ExportLocations(STORE_FACTORY, resolveLocation(root), Optional.empty());
    }

    @Test
    void rejectsDraftsInTheFutureDirectoryOfAnExportedTable() {
        var locations = new ExportLocations(
                STORE_FACTORY, resolveLocation("raw"), Optional.of(resolveLocation("raw/Orders/drafts")));
        locations.requireNoNesting(List.of("Order"));
        assertThatThrownBy(() -> locations.requireNoNesting(List.of("Orders")))
                .hasMessageContaining("would write into");
    }

    @Test
    void separatesTheDraftsOfDifferentDestinations() {
        assertThat(createLocations("first").resolveDraftsDirectory(directory))
                .isNotEqualTo(createLocations("second").resolveDraftsDirectory(directory));
    }
}
