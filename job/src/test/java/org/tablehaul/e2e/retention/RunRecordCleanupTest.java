package org.tablehaul.e2e.retention;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.util.FileSystemUtils;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.testing.Cli;

/** Cleanup of the records in {@code _tables/_runs} for runs that published no snapshot. */
class RunRecordCleanupTest extends CommandTest {
    @BeforeEach
    void exportOnceAndFailOnce() {
        createOrdersTable(5);
        service.getOrCreateTable("Users").put(Entity.of("p", "1"));
        exportAll("--run-id", "published").assertExitCode(0);
        injectOutageAfter(0);
        exportAll("--run-id", "failed", "--retry-for", "0s").assertExitCode(75);
        service.getFaults().clear();
    }

    private Cli.Result exportAll(Object... options) {
        return cli.run("export", "Orders", "Users", "--to", backupRoot, List.of(options));
    }

    private String[] listRecords() {
        return backupRoot.resolve("_tables/_runs").toFile().list();
    }

    @Test
    void anExportDeletesUnusedRecordsAfterAWeekUnlessItIsAppendOnly() {
        advanceClock(Duration.ofDays(6));
        exportAll("--run-id", "early").assertExitCode(0);
        advanceClock(Duration.ofDays(2));
        exportAll("--run-id", "appended", "--append-only").assertExitCode(0);
        assertThat(listRecords()).contains("failed");

        exportAll("--run-id", "late").assertExitCode(0);

        assertThat(listRecords()).containsExactlyInAnyOrder("published", "early", "appended", "late");
    }

    @Test
    void aPruneKeepsTheRecordWhileAnyTableHasTheRunsSnapshot() throws IOException {
        FileSystemUtils.deleteRecursively(backupRoot.resolve("Orders/published"));
        advanceClock(Duration.ofDays(8));

        cli.run("prune", backupRoot, "--keep", 1).assertExitCode(0);

        assertThat(listRecords()).containsExactly("published");
    }
}
