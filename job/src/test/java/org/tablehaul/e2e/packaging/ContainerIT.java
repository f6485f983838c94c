package org.tablehaul.e2e.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.testing.Await;
import org.tablehaul.testing.Cli;
import org.tablehaul.testing.Snapshots;

/** Simulates container conditions with Linux namespaces: running as PID 1, and a full temporary directory. */
@Tag("servers")
class ContainerIT extends CommandTest {
    private static final List<String> UNSHARE = List.of("unshare", "--map-root-user");
    private static final List<String> AS_INIT_PROCESS = List.of("--pid", "--fork", "--kill-child");
    private static final String FILL_TMPDIR =
            "mount -t tmpfs -o size=4k tmpfs \"$TMPDIR\" && head -c 4096 /dev/zero >\"$TMPDIR/filler\" && exec \"$@\"";

    @BeforeEach
    void requireNamespaces() {
        Cli.Result probeResult = cli.startProgram(
                        "sh", "-c", "\"$@\"", "sh", UNSHARE, AS_INIT_PROCESS, "--mount", "true")
                .awaitExit();
        assertThat(probeResult.exitCode())
                .as("unshare must be able to create user namespaces: %s", probeResult.err())
                .isZero();
    }

    private Cli.RunningProcess startAsInitProcess(Object... arguments) {
        return cli.startProgram(UNSHARE, AS_INIT_PROCESS, Cli.LAUNCHER, List.of(arguments));
    }

    private Cli.Result runWithFullTmpdir(Object... arguments) throws IOException {
        cli.setVariable("TMPDIR", Files.createDirectories(home.resolve("tmp")).toString());
        return cli.startProgram(UNSHARE, "--mount", "sh", "-c", FILL_TMPDIR, "sh", Cli.LAUNCHER, List.of(arguments))
                .awaitExit();
    }

    private static void assertReportsFullTmpdir(Cli.Result result) {
        assertThat(result.assertExitCode(75).err())
                .contains("temporary directory", "TMPDIR")
                .doesNotContain("\tat ");
    }

    @ParameterizedTest
    @CsvSource({"parquet,zstd", "parquet,snappy", "csv,zstd", "jsonl,gzip"})
    void localSnapshotsNeedNoTemporarySpace(String format, String compression) throws IOException {
        SimulatedTable table = createOrdersTable(300);

        runWithFullTmpdir("export", "Orders", "--to", backupRoot, "--format", format, "--compression", compression)
                .assertExitCode(0);
        runWithFullTmpdir("verify", backupRoot).assertExitCode(0);
        runWithFullTmpdir("import", getOrdersSnapshot(), "--table", "Restored").assertExitCode(0);

        assertThat(service.getOrCreateTable("Restored").listEntities()).isEqualTo(table.listEntities());
    }

    @Test
    void aCommandThatNeedsTemporarySpaceReportsAFullTmpdir() throws IOException {
        createOrdersTable(40_000);
        runOrdersExport("--format", "jsonl", "--max-rate", "unlimited").assertExitCode(0);
        Path partFile = Snapshots.listFilesRecursively(getOrdersSnapshot()).stream()
                .filter(file -> file.toString().endsWith(".jsonl"))
                .findFirst()
                .orElseThrow();

        assertReportsFullTmpdir(runWithFullTmpdir("verify", backupRoot, "--live", "--max-rate", "unlimited"));
        assertReportsFullTmpdir(runWithFullTmpdir("import", Files.copy(partFile, home.resolve("Loose.jsonl"))));
    }

    @Test
    void aPlatformWithoutBundledNativeLibrariesReportsAFullTmpdir() throws IOException {
        createOrdersTable(10);
        runOrdersExport().assertExitCode(0);
        Path binDirectory = Files.createDirectories(home.resolve("tools"));
        assertThat(Files.writeString(binDirectory.resolve("uname"), "#!/bin/sh\necho other\n")
                        .toFile()
                        .setExecutable(true))
                .isTrue();
        cli.setVariable("PATH", binDirectory + ":" + System.getenv("PATH"));

        assertReportsFullTmpdir(runWithFullTmpdir("verify", backupRoot));
        assertReportsFullTmpdir(runWithFullTmpdir("export", "Orders", "--to", backupRoot));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void outOfMemoryExitsWithAResumableExitCode(boolean isInitProcess) {
        SimulatedTable table = createOrdersTable(60_000);
        List<Object> command = List.of("export", "Orders", "--to", backupRoot, "--max-rate", "unlimited", "--json");
        cli.setVariable("TABLEHAUL_JAVA_OPTS", "-Xms12m -Xmx12m -Xmn2m");

        Cli.Result result = (isInitProcess ? startAsInitProcess(command) : cli.start(command)).awaitExit();

        assertThat(result.assertExitCode(137).err()).contains("OutOfMemoryError");
        assertThat(result.out()).isEmpty();
        cli.run(command).assertExitCode(0);
        Snapshots.assertContainsExactly(getOrdersSnapshot(), table);
    }

    @ParameterizedTest
    @CsvSource({"TERM,143", "INT,130"})
    void aSignalToTheInitProcessSavesACheckpoint(String signal, int expectedExitCode) {
        SimulatedTable table = createOrdersTable(1000);
        injectOutageAfter(5);
        // A test runner in the background ignores SIGINT, and its child processes would inherit that disposition.
        Cli.RunningProcess runningProcess = cli.startProgram(
                UNSHARE,
                AS_INIT_PROCESS,
                List.of("env", "--default-signal", Cli.LAUNCHER),
                List.of("export", "Orders", "--to", backupRoot, "--page-size", 100, "--concurrency", 1, "--quiet"));
        Await.waitUntil("the outage has started", () -> service.getStatistics().getFaultCount() > 2);
        Await.waitUntil(
                "the pages before the outage are written",
                () -> cli.run("runs").out().matches("(?s).*running +500.*"));

        long initPid =
                runningProcess.process().children().findFirst().orElseThrow().pid();
        cli.startProgram("sh", "-c", "kill -" + signal + " " + initPid)
                .awaitExit()
                .assertExitCode(0);

        assertThat(runningProcess.awaitExit().assertExitCode(expectedExitCode).err())
                .contains("stopped after a checkpoint");
        service.getFaults().clear();
        assertThat(runOrdersExport().assertExitCode(0).err()).contains("after 500 entities");
        Snapshots.assertContainsExactly(getOrdersSnapshot(), table);
    }

    @Test
    void theInitProcessForwardsStdinAndTheExitCode() throws IOException {
        createOrdersTable(10);
        cli.setVariable("AZURE_STORAGE_CONNECTION_STRING", "");
        Cli.RunningProcess runningProcess = startAsInitProcess("tables", "--connection-file", "/dev/stdin");
        try (var stdinWriter = runningProcess.process().outputWriter()) {
            stdinWriter.write(service.getConnectionString());
        }

        assertThat(runningProcess.awaitExit()).isEqualTo(new Cli.Result(0, "Orders\n", ""));
        startAsInitProcess("tables").awaitExit().assertExitCode(2);
    }
}
