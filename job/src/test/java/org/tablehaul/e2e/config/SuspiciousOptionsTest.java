package org.tablehaul.e2e.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;

/** Option values that are syntactically valid, but probably unintended. */
class SuspiciousOptionsTest extends CommandTest {
    private static final Entity ORDER = Entity.of("p", "r").with("Placed", 5L).with("Email", "ann@example.org");

    @BeforeEach
    void populateTable() {
        service.getOrCreateTable("Orders").put(ORDER);
    }

    @Test
    void anExclusionThatMatchesNoTableIsReported() {
        assertThat(runOrdersExport("--exclude", "Email").assertExitCode(0).err())
                .contains("--exclude Email matches no table", "--select");
        assertThat(cli.run("export", "--all", "--to", backupRoot, "--exclude", "Ordres,Temp*")
                        .assertExitCode(0)
                        .err())
                .contains("Did you mean Orders?")
                .doesNotContain("Temp*");
        assertThat(cli.run("verify", backupRoot, "--exclude", "Email")
                        .assertExitCode(0)
                        .err())
                .contains("--exclude Email matches no table");
    }

    @Test
    void aSelectedPropertyThatNoEntityHasIsReported() {
        assertThat(runOrdersExport("--select", "Plcaed,Email").assertExitCode(0).err())
                .contains("selected property Plcaed", "The table has Placed")
                .doesNotContain("Email");
        assertThat(cli.run("copy", "Orders", "Copied", "--select", "email,Placed")
                        .assertExitCode(0)
                        .err())
                .contains("selected property email", "The table has Email")
                .doesNotContain("Placed");
    }

    @Test
    void aDestinationIsADirectory() {
        assertThat(cli.run("export", "Orders", "--to", "-").assertExitCode(2).err())
                .contains("standard input or output");
        assertThat(cli.run("export", "Orders", "--to", home.resolve("out.csv"))
                        .assertExitCode(0)
                        .err())
                .contains("a directory, not a file", "--format");
    }

    @Test
    void aRunIdMayContainATimestampWithAnOffset() {
        String runId = "scheduled__2027-01-05T18:00:00+00:00";

        runOrdersExport("--run-id", runId).assertExitCode(0);

        assertThat(getOrdersSnapshot()).hasFileName("scheduled__2027-01-05T18-00-00_00-00");
        assertThat(runOrdersExport("--run-id", runId).assertExitCode(0).out()).contains("already exported");
        assertThat(cli.run("runs", runId).assertExitCode(0).out()).contains("Orders");
        assertThat(restoreEntities(backupRoot.resolve("Orders"), "--as-of", runId))
                .containsExactly(ORDER);
    }
}
