package org.tablehaul.e2e.destination;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.testing.Snapshots;

class NestedDestinationTest extends CommandTest {
    @BeforeEach
    void exportOrders() {
        createOrdersTable(5);
        service.generateTable("Users", KeyShape.DATES, EntityShape.TYPICAL, 5);
        runOrdersExport().assertExitCode(0);
    }

    @Test
    void nothingIsWrittenIntoOrBelowATablesDirectory() throws IOException {
        Path tableDirectory = backupRoot.resolve("Orders");
        Path link =
                Files.createSymbolicLink(home.resolve("link"), Files.createDirectory(tableDirectory.resolve("sub")));
        Path otherRoot = home.resolve("other");
        List<Path> initialFiles = Snapshots.listFilesRecursively(backupRoot);

        for (Path nestedPath :
                List.of(tableDirectory, tableDirectory.resolve("a/b"), getOrdersSnapshot(), link.resolve("a"))) {
            assertThat(cli.run("export", "Users", "--to", nestedPath)
                            .assertExitCode(2)
                            .err())
                    .contains("--to");
            assertThat(cli.run("export", "Users", "--to", otherRoot, "--delta", nestedPath)
                            .assertExitCode(2)
                            .err())
                    .contains("--delta");
            assertThat(cli.run("export", "Users", "--to", otherRoot, "--append-only", "--drafts", nestedPath)
                            .assertExitCode(2)
                            .err())
                    .contains("--drafts");
        }
        cli.run("export", "Orders", "--to", otherRoot, "--delta", backupRoot).assertExitCode(2);
        cli.run("export", "Users", "--to", otherRoot, "--append-only", "--drafts", otherRoot.resolve("Users"))
                .assertExitCode(2);

        assertThat(Snapshots.listFilesRecursively(backupRoot)).isEqualTo(initialFiles);
    }

    @Test
    void aMovedSnapshotIsDetected() throws IOException {
        Path movedSnapshot = Files.move(
                getOrdersSnapshot(),
                Files.createDirectory(home.resolve("copies")).resolve("moved"));

        cli.run("export", "Users", "--to", movedSnapshot.resolve("a")).assertExitCode(2);
        cli.run("export", "Users", "--to", movedSnapshot.getParent()).assertExitCode(2);
    }

    @Test
    void aRootInsideATableDirectoryIsRejected() {
        Path root = backupRoot.resolve("Users/archive");
        cli.run("export", "Orders", "--to", root).assertExitCode(0);
        cli.run("export", "Users", "--to", backupRoot).assertExitCode(0);

        cli.run("export", "Orders", "--to", root).assertExitCode(2);
    }

    @Test
    void anotherToolsManifestIsNotTreatedAsASnapshot() throws IOException {
        Path projectDirectory = Files.createDirectories(home.resolve("project/_work"));
        Files.writeString(projectDirectory.resolve("_manifest.json"), "{\"name\": \"site\"}");

        cli.run("export", "Users", "--to", projectDirectory.resolve("backups")).assertExitCode(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mirror", "mirror/Orders", "raw/_tables"})
    void snapshotsAreNotWrittenIntoADeltaTableOrTheRecordsDirectory(String destination) {
        service.getOrCreateTable("Orders").put(Entity.of("p", "1"));
        cli.run("export", "Orders", "--to", home.resolve("raw"), "--delta", home.resolve("mirror"))
                .assertExitCode(0);
        List<Path> files = Snapshots.listFilesRecursively(home.resolve(destination));

        cli.run("export", "Orders", "--to", home.resolve(destination)).assertExitCode(2);

        assertThat(Snapshots.listFilesRecursively(home.resolve(destination))).isEqualTo(files);
    }
}
