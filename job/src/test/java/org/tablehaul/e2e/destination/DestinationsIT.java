package org.tablehaul.e2e.destination;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.storage.PluginFileSystem;
import org.tablehaul.storage.TestStorageLocations;
import org.tablehaul.storage.TestStorageLocations.TestStorageLocation;
import org.tablehaul.testing.Cli;
import org.tablehaul.testing.Snapshots;

/** The package includes the libraries of each destination, and an export loads only those of its destination. */
class DestinationsIT extends CommandTest {
    private String exportAndReadClassLoadLog(TestStorageLocation location) throws IOException {
        SimulatedTable table = createOrdersTable(1500);
        Path logFile = home.resolve("classes.log");
        location.configureCli(cli)
                .setVariable("TABLEHAUL_JAVA_OPTS", "-Xlog:class+load:file=" + logFile + "::filecount=0");

        Cli.Result result = cli.start("export", "Orders", "--to", location.address(), "--run-id", "night")
                .awaitExit()
                .assertExitCode(0);

        assertThat(result.err()).isEqualTo("reading account simaccount\n");
        Snapshots.assertContainsExactly(location.downloadTo(backupRoot).resolve("Orders/night"), table);
        return Files.readString(logFile);
    }

    private static List<String> findLoadedLibraries(String classLoadLog) {
        return Stream.of("com.azure.", "software.amazon.", "org.apache.hadoop.fs.", "io.netty.")
                .filter(library -> classLoadLog.contains("] " + library))
                .toList();
    }

    @Test
    void aLocalExportLoadsNoCloudLibrary() throws IOException {
        assertThat(findLoadedLibraries(exportAndReadClassLoadLog(
                        new TestStorageLocation(home.resolve("local").toString(), Map.of()))))
                .isEmpty();
    }

    @Test
    void aBlobExportLoadsOnlyTheAzureLibrary() throws IOException {
        assertThat(findLoadedLibraries(exportAndReadClassLoadLog(TestStorageLocations.createBlobLocation())))
                .containsExactly("com.azure.");
    }

    @Test
    @Tag("servers")
    void anS3ExportLoadsOnlyTheAwsLibrary() throws IOException {
        assertThat(findLoadedLibraries(exportAndReadClassLoadLog(TestStorageLocations.createS3Location())))
                .containsExactly("software.amazon.");
    }

    @Test
    @Tag("servers")
    void anHdfsExportLoadsOnlyTheHadoopLibrary() throws IOException {
        assertThat(findLoadedLibraries(exportAndReadClassLoadLog(TestStorageLocations.createHdfsLocation())))
                .containsExactly("org.apache.hadoop.fs.");
    }

    @Test
    void aCustomHadoopFileSystemIsLoadedFromAJarDirectory() throws IOException {
        createOrdersTable(10);
        String location = "plugged://" + backupRoot;
        assertThat(cli.run("export", "Orders", "--to", location)
                        .assertExitCode(2)
                        .err())
                .contains("TABLEHAUL_HADOOP_JARS");
        Path jarDirectory = Files.createDirectory(home.resolve("jars"));
        PluginFileSystem.writeJar(jarDirectory.resolve("plugged.jar"));
        cli.setVariable("TABLEHAUL_HADOOP_JARS", jarDirectory.toString());

        cli.start("export", "Orders", "--to", location).awaitExit().assertExitCode(0);

        Snapshots.assertContainsExactly(getOrdersSnapshot(), service.getOrCreateTable("Orders"));
    }
}
