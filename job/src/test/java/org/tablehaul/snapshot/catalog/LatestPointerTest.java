package org.tablehaul.snapshot.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.snapshot.TableDirectory;
import org.tablehaul.snapshot.retention.KeepRules;
import org.tablehaul.snapshot.retention.RetentionPolicy;
import org.tablehaul.snapshot.retention.TablePruner;

/** {@code _latest} converges on the newest full snapshot, although each process starts from a stale listing. */
class LatestPointerTest {
    private SnapshotFixtures fixtures;

    @BeforeEach
    void createTableDirectory(@TempDir Path root) {
        fixtures = new SnapshotFixtures(root);
    }

    private void writeLatestPointer(String id) throws IOException {
        Files.writeString(fixtures.resolve(TableDirectory.LATEST_FILE), id + "\n");
    }

    private static void pruneTable(Catalog catalog) throws IOException {
        new TablePruner(Optional.of(new RetentionPolicy(KeepRules.ofLast(1), false)), false, SnapshotFixtures.NOW)
                .pruneTable(catalog);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStaleListingDoesNotRevertThePointer(boolean isOldSnapshotDeleted) throws IOException {
        fixtures.publishSnapshots("old");
        writeLatestPointer("old");
        Catalog staleCatalog = fixtures.loadCatalog();
        fixtures.publishSnapshots("new");
        writeLatestPointer("new");
        if (isOldSnapshotDeleted) {
            fixtures.deleteSnapshot("old");
        }

        pruneTable(staleCatalog);

        assertThat(fixtures.resolve(TableDirectory.LATEST_FILE)).hasContent("new");
    }

    @Test
    void deletingTheTargetMovesThePointerToTheNewestRemainingFullSnapshot() throws IOException {
        fixtures.publishSnapshots("base", "full");
        fixtures.newBuilder("changes").changeSetOf("base").publish();
        writeLatestPointer("full");

        pruneTable(fixtures.loadCatalog());

        assertThat(fixtures.resolve("full")).doesNotExist();
        assertThat(fixtures.resolve(TableDirectory.LATEST_FILE)).hasContent("base");
    }

    @Test
    void thePointerIsDeletedWithTheLastEligibleSnapshot() throws IOException {
        fixtures.publishSnapshots("old", "new");
        writeLatestPointer("old");
        Files.move(fixtures.resolve("new"), fixtures.resolve("renamed"));

        pruneTable(fixtures.loadCatalog());

        assertThat(fixtures.resolve("old")).exists();
        fixtures.deleteSnapshot("old");
        pruneTable(fixtures.loadCatalog());
        assertThat(fixtures.resolve(TableDirectory.LATEST_FILE)).doesNotExist();
    }

    @Test
    void aPruneDoesNotCreateThePointer() throws IOException {
        fixtures.publishSnapshots("old", "new");

        pruneTable(fixtures.loadCatalog());

        assertThat(fixtures.resolve(TableDirectory.LATEST_FILE)).doesNotExist();
    }
}
