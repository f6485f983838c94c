package org.tablehaul.e2e.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tablehaul.e2e.compatibility.Version2Tables.BACKUP_LOCATION;
import static org.tablehaul.e2e.compatibility.Version2Tables.BY_ROW_KEY;
import static org.tablehaul.e2e.compatibility.Version2Tables.createEvents;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.tablehaul.entity.Entity;

/** Resumes two less common checkpoints of release 0.2.0: a scan between two partitions, and the repair of a completed copy. */
class Version2AdditionalRunsTest extends AbstractCompatibilityTest {
    Version2AdditionalRunsTest() {
        super(VersionSamples.VERSION_2_SQLITE_ADDITIONAL);
    }

    @BeforeEach
    void installRepositoryAndBucket() throws IOException {
        samples.installSqliteRepository(cli);
        serveBucket();
    }

    @Test
    void aKilledIncrementByRowKeyContinuesAtTheNextPartition() {
        List<Entity> expected = createEvents(BY_ROW_KEY, 8, 12);
        // The checkpoint follows device0, so only the saved part can supply that partition.
        replaceTable(
                "ByRowKey",
                expected.stream()
                        .filter(event -> !event.partitionKey().equals("device0"))
                        .toList());

        cli.run("runs", "resume", "20270109T135951Z").assertExitCode(0);

        assertRestores(expected, BACKUP_LOCATION + "/ByRowKey");
        assertNewestRepeatsNoVersion(backupRoot.resolve("raw/ByRowKey"));
    }

    @Test
    void aKilledRepairOfACompletedCopyWritesOnlyMissingEntities() throws Exception {
        List<Entity> expected = new ArrayList<>(Version1Tables.createInitialOrders());
        replaceTable("Invoices", expected);
        reissueTokens("Invoices", "");
        // The entity precedes the checkpoint, so a pass from the beginning would reject it as a conflict.
        expected.set(50, expected.get(50).with("Status", "edited"));
        replaceTable("Repaired", expected.subList(0, 140));

        JsonNode report =
                cli.run("runs", "resume", "repair", "--json").assertExitCode(0).getFirstTable();

        assertTableEquals("Repaired", expected);
        assertThat(formatRow(report.get("counts"), "written", "rejected")).isEqualTo("160 0");
        assertThat(service.getStatistics().getWrittenCount()).isEqualTo(60);
    }
}
