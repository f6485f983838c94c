package org.tablehaul.snapshot.retention;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.snapshot.Manifest;
import org.tablehaul.snapshot.ParentLease;
import org.tablehaul.snapshot.RetentionMark;
import org.tablehaul.snapshot.SnapshotDirectory;
import org.tablehaul.snapshot.TableDirectory;
import org.tablehaul.snapshot.catalog.SnapshotDirectorySummary;
import org.tablehaul.storage.LocalStore;
import org.tablehaul.testing.Snapshots;
import org.tablehaul.util.Json;

/** A deletion acts on a listing that concurrent processes may have made stale. */
class SnapshotDeleterTest {
    @TempDir
    Path root;

    private TableDirectory table;
    private SnapshotDirectory directory;

    @BeforeEach
    void createSnapshot() throws IOException {
        table = new TableDirectory(new LocalStore(root), "Orders");
        directory = table.getSnapshotDirectory("old");
        writeFiles("old/part-00000.parquet", "old/_manifest.json", "old/_SUCCESS");
    }

    private void writeFiles(String... paths) throws IOException {
        for (String path : paths) {
            table.store().replace(table.resolve(path), path.getBytes(UTF_8));
        }
    }

    private void writeLease() throws IOException {
        table.store()
                .replace(
                        directory.resolve(ParentLease.getFileName("token")),
                        Json.write(new ParentLease("child", "_work/child/_publish"))
                                .getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(strings = {"_work/child/_publish", "child/_manifest.json"})
    void aLeaseThatIsNewerThanTheListingKeepsTheParent(String childFile) throws IOException {
        SnapshotDirectorySummary listedSummary = SnapshotDirectorySummary.read(directory);
        writeFiles(childFile);
        writeLease();
        RetentionMark.EXPIRED.tryWrite(directory);

        assertThat(SnapshotDeleter.deleteIfUnchanged(directory, listedSummary, Set.of()))
                .isFalse();
        assertThat(root.resolve("Orders/old/part-00000.parquet")).exists();
    }

    @Test
    void theLeaseOfARolledBackChildIsDeletedWithTheParent() throws IOException {
        writeLease();
        RetentionMark.EXPIRED.tryWrite(directory);

        assertThat(SnapshotDeleter.deleteIfUnchanged(directory, SnapshotDirectorySummary.read(directory), Set.of()))
                .isTrue();
        assertThat(Snapshots.listFilesRecursively(root)).isEmpty();
    }

    @Test
    void aNewSnapshotUnderTheSameNameIsNeitherDeletedNorLeftMarked() throws IOException {
        SnapshotDirectorySummary listedSummary = SnapshotDirectorySummary.read(directory);
        table.store().replace(directory.resolve(Manifest.FILE_NAME), "the manifest of another run".getBytes(UTF_8));
        RetentionMark.EXPIRED.tryWrite(directory);

        assertThat(SnapshotDeleter.deleteIfUnchanged(directory, listedSummary, Set.of()))
                .isFalse();
        assertThat(Snapshots.listFilesRecursively(root))
                .map(file -> file.getFileName().toString())
                .containsExactly("_SUCCESS", "_manifest.json", "part-00000.parquet");
    }

    @Test
    void aCommitInProgressInAPreviouslyEmptyDirectoryIsNotDeleted() throws IOException {
        SnapshotDirectory emptyDirectory = table.getSnapshotDirectory("new");
        SnapshotDirectorySummary listedSummary = SnapshotDirectorySummary.read(emptyDirectory);
        writeFiles("new/_owner", "new/part-00000.parquet");

        assertThat(SnapshotDeleter.deleteIfUnchanged(emptyDirectory, listedSummary, Set.of()))
                .isFalse();
        assertThat(root.resolve("Orders/new/part-00000.parquet")).exists();
    }
}
