package org.tablehaul.e2e.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tablehaul.e2e.compatibility.Version1Tables.createTypeSamples;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.tablehaul.entity.Entity;
import org.tablehaul.testing.Postgres;

/** Resumes the runs in a PostgreSQL job repository of format version 1. */
@Tag("servers")
class Version1PostgresTest extends AbstractCompatibilityTest {
    private static final String FAILED_EXPORT_RUN_ID = "20270105T203730Z";
    private static final String COPY_RUN_ID = "20270105T203732Z";

    Version1PostgresTest() {
        super(VersionSamples.VERSION_1);
    }

    @BeforeEach
    void loadDump() {
        samples.installPostgresRepository(cli, "postgres.sql");
    }

    @Test
    void aPasswordMayHaveATrailingNewline() {
        assertThat(cli.setVariable("PGPASSWORD", Postgres.PASSWORD + "\n")
                        .run("runs")
                        .assertExitCode(0)
                        .out())
                .contains(COPY_RUN_ID);
    }

    @Test
    void theHistoryIsPreservedAndExtended() {
        replaceTable("Orders", createTypeSamples());
        runOrdersExport("--run-id", "upgraded").assertExitCode(0);

        assertThat(listRunFields("runId", "command", "table", "state", "entities"))
                .containsExactly(
                        "upgraded export Orders done 10",
                        COPY_RUN_ID + " copy Copied crashed 120",
                        FAILED_EXPORT_RUN_ID + " export Missing failed 0",
                        "spare copy Spare done 10");
        assertThat(cli.run("runs", FAILED_EXPORT_RUN_ID).assertExitCode(0).out())
                .contains("has no table Missing");
    }

    @Test
    void aKilledCopyWritesOnlyMissingEntities() throws Exception {
        List<Entity> invoices = Version1Tables.createInitialOrders();
        replaceTable("Invoices", invoices);
        reissueTokens("Invoices", "");
        replaceTable("Copied", invoices.subList(0, 140));

        assertThat(cli.run("runs", "resume", COPY_RUN_ID).assertExitCode(0).err())
                .contains("resuming run " + COPY_RUN_ID + " after");

        assertTableEquals("Copied", invoices);
        assertThat(service.getStatistics().getWrittenCount()).isEqualTo(60);
        assertThat(listRunFields("runId", "state", "entities")).contains(COPY_RUN_ID + " done 200");
    }

    @Test
    void aCompletedCopyIsVerifiedAndMissingEntitiesAreRewritten() {
        replaceTable("Types", createTypeSamples());
        replaceTable("Spare", createTypeSamples().subList(0, 7));

        cli.run("copy", "Types", "Spare", "--run-id", "spare").assertExitCode(0);

        assertTableEquals("Spare", createTypeSamples());
        assertThat(service.getStatistics().getWrittenCount()).isEqualTo(3);
    }
}
