package org.tablehaul.snapshot.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tablehaul.snapshot.Manifest;
import org.tablehaul.snapshot.SnapshotDirectory;
import org.tablehaul.snapshot.SnapshotInfo;
import org.tablehaul.snapshot.TableDirectory;
import org.tablehaul.storage.Store;
import org.tablehaul.testing.Snapshots;

class CatalogTest {
    private SnapshotFixtures fixtures;

    @BeforeEach
    void createTableDirectory(@TempDir Path root) {
        fixtures = new SnapshotFixtures(root);
    }

    private List<String> listIds() throws IOException {
        return fixtures.loadCatalog().getEntries().stream()
                .map(CatalogEntry::getId)
                .toList();
    }

    private List<CatalogEntry> loadChain(String id) throws IOException {
        Catalog catalog = fixtures.loadCatalog();
        return catalog.getChain(catalog.findEntry(id).orElseThrow());
    }

    @Test
    void aMissingDirectoryIsEmptyAndStartsAtSequenceOne() throws IOException {
        Catalog catalog = fixtures.loadCatalog();

        assertThat(catalog.isEmpty()).isTrue();
        assertThat(catalog.isTableDirectory()).isFalse();
        assertThat(catalog.getNextSequence()).isEqualTo(1);
    }

    @Test
    void snapshotsAreOrderedBySequenceAndThenByScanStart() throws IOException {
        fixtures.newBuilder("c").scanStart(SnapshotFixtures.NOW).publish();
        fixtures.newBuilder("b").publish();
        fixtures.newBuilder("a").sequence(2).publish();

        assertThat(listIds()).containsExactly("c", "b", "a");
        assertThat(fixtures.loadCatalog().getNextSequence()).isEqualTo(3);
    }

    @Test
    void withoutSequenceNumbersASnapshotFromTheFutureIsTheOldest() throws IOException {
        fixtures.newBuilder("past").sequence(0).publish();
        fixtures.newBuilder("future")
                .sequence(0)
                .scanStart(SnapshotFixtures.NOW.plus(Duration.ofDays(1)))
                .publish();

        assertThat(listIds()).containsExactly("future", "past");
    }

    @Test
    void aChainFollowsParentsAndEndsAtAMissingLink() throws IOException {
        fixtures.publishSnapshots("base");
        fixtures.newBuilder("first").changeSetOf("base").publish();
        fixtures.publishSnapshots("unrelated");
        fixtures.newBuilder("second").changeSetOf("first").publish();
        assertThat(loadChain("second")).map(CatalogEntry::getId).containsExactly("base", "first", "second");

        fixtures.deleteSnapshot("first");

        assertThat(loadChain("second")).map(CatalogEntry::getId).containsExactly("second");
    }

    @Test
    void aRenamedParentStaysInItsChain() throws IOException {
        fixtures.publishSnapshots("base");
        fixtures.newBuilder("changes").changeSetOf("base").publish();

        Files.move(fixtures.resolve("base"), fixtures.resolve("renamed"));

        assertThat(loadChain("changes")).map(CatalogEntry::isRenamed).containsExactly(true, false);
    }

    @Test
    void aDirectoryWithoutManifestAndSuccessFileIsNotASnapshot() throws IOException {
        fixtures.publishSnapshots("pending");
        Files.delete(fixtures.resolve("pending/" + Manifest.FILE_NAME));
        Files.delete(fixtures.resolve("pending/" + SnapshotDirectory.SUCCESS_FILE));

        assertThat(fixtures.loadCatalog().isEmpty()).isTrue();
        assertThat(fixtures.loadCatalog().hasFiles("pending")).isTrue();
    }

    @Test
    void aCorruptManifestIsUnknownUnlessTheIndexHasIt() throws IOException {
        fixtures.publishSnapshots("indexed");
        fixtures.loadCatalog().saveIndex();
        fixtures.publishSnapshots("unindexed");
        for (String id : List.of("indexed", "unindexed")) {
            Files.writeString(fixtures.resolve(id + "/" + Manifest.FILE_NAME), "{");
        }

        Catalog catalog = fixtures.loadCatalog();

        assertThat(catalog.findEntry("indexed").orElseThrow().getCorruption()).isPresent();
        assertThat(catalog.getUnknownSnapshots())
                .map(unknownSnapshot -> unknownSnapshot.getDirectory().id())
                .containsExactly("unindexed");
    }

    @Test
    void theListingShowsATruncatedPart() throws IOException {
        fixtures.publishSnapshots("truncated", "intact");
        fixtures.loadCatalog().saveIndex();

        Files.writeString(fixtures.resolve("truncated/" + SnapshotFixtures.PART_NAME), "t");

        assertThat(fixtures.loadCatalog().getEntries())
                .map(entry -> entry.getCorruption().isPresent())
                .containsExactly(true, false);
    }

    @Test
    void aChangedSequenceNumberDoesNotReorderIndexedSnapshots() throws IOException {
        fixtures.publishSnapshots("old", "new");
        fixtures.loadCatalog().saveIndex();

        fixtures.newBuilder("old").sequence(100).publish();

        assertThat(listIds()).containsExactly("old", "new");
        assertThatThrownBy(fixtures.loadCatalog().findEntry("old").orElseThrow()::readSnapshot)
                .hasMessageContaining("has changed");
    }

    @Test
    void aCorruptIndexIsIgnored() throws IOException {
        fixtures.publishSnapshots("old", "new");
        fixtures.loadCatalog().saveIndex();

        Snapshots.flipBit(fixtures.resolve(IndexFile.NAME));

        assertThat(listIds()).containsExactly("old", "new");
    }

    @Test
    void anotherAccountIsRejected() throws IOException {
        fixtures.publishSnapshots("full");
        Catalog catalog = fixtures.loadCatalog();

        catalog.requireAccount("account");

        assertThatThrownBy(() -> catalog.requireAccount("other")).hasMessageContaining("account account, not other");
    }

    @Test
    void aDeletedNewestSnapshotIsReportedUntilANewerOneIsPublished() throws IOException {
        fixtures.publishSnapshots("old", "new");
        fixtures.loadCatalog().saveIndex();
        fixtures.deleteSnapshot("new");
        fixtures.loadCatalog().saveIndex();

        Catalog catalog = fixtures.loadCatalog();
        assertThat(catalog.findDeletedNewestSnapshot()).map(SnapshotInfo::runId).contains("new");
        assertThat(catalog.getNextSequence()).isEqualTo(3);

        fixtures.publishSnapshots("next");
        assertThat(fixtures.loadCatalog().findDeletedNewestSnapshot()).isEmpty();
    }

    @Test
    void aSnapshotThatIsIndexedAfterTheListingIsNotReportedAsDeleted() throws IOException {
        fixtures.publishSnapshots("old");
        fixtures.loadCatalog().saveIndex();
        Store store = (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                    Object result = method.invoke(fixtures.table.store(), arguments);
                    if (method.getName().equals("walk") && !Files.exists(fixtures.resolve("new"))) {
                        fixtures.publishSnapshots("new");
                        fixtures.loadCatalog().saveIndex();
                    }
                    return result;
                });

        assertThat(Catalog.load(new TableDirectory(store, "Orders"), SnapshotFixtures.NOW)
                        .findDeletedNewestSnapshot())
                .isEmpty();
    }
}
