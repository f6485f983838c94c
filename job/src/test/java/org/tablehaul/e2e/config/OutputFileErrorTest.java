package org.tablehaul.e2e.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.testing.Cli;

/**
 * The error for a failed write to a local output file includes its path. Every write to {@code /dev/full} fails with
 * ENOSPC.
 */
@EnabledOnOs(OS.LINUX)
class OutputFileErrorTest extends CommandTest {
    private static final Path FULL_DEVICE = Path.of("/dev/full");

    @BeforeEach
    void exportAndChangeTable() {
        SimulatedTable table = service.getOrCreateTable("Orders").put(Entity.of("a", "1"));
        runOrdersExport().assertExitCode(0);
        table.put(Entity.of("a", "1").with("V", 1));
    }

    @Test
    void theErrorNamesTheDifferencesFile() {
        assertThat(cli.run("verify", backupRoot, "--live", "--differences", FULL_DEVICE)
                        .assertExitCode(75)
                        .err())
                .contains("the disk is full at " + FULL_DEVICE);
    }

    @ParameterizedTest
    @CsvSource({"--on-conflict=fail,rejects", "--sync --yes,undo", "--sync --yes,keys"})
    void theErrorNamesTheRejectsOrUndoFile(String options, String fileKind) {
        Path file = home.resolve("Orders-once." + fileKind + ".jsonl");
        AtomicBoolean isLinked = new AtomicBoolean();
        service.onRequest(request -> {
            // The run has chosen its file names by the time of its first write or lookup.
            boolean isLookup =
                    request.getQueryParameters().getOrDefault("$filter", "").startsWith("PartitionKey eq 'a'");
            if ((request.isWrite() || isLookup) && !isLinked.getAndSet(true)) {
                Uncheck.run(() -> Files.createSymbolicLink(file, FULL_DEVICE));
            }
        });

        Cli.Result result =
                cli.run("import", backupRoot, List.of(options.split(" ")), "--run-id", "once", "--rejects", home);

        assertThat(result.assertExitCode(75).err()).contains("the disk is full at " + file);
    }
}
