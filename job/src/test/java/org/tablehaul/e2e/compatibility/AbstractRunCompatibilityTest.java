package org.tablehaul.e2e.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tablehaul.e2e.compatibility.Version1Tables.copyWithProperty;
import static org.tablehaul.e2e.compatibility.Version1Tables.createOrdersAfter;
import static org.tablehaul.e2e.compatibility.Version1Tables.createTypeSamples;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.Value;
import org.tablehaul.storage.FakeS3Bucket;

/** Resumes and prunes the killed runs that the samples of every format version include. */
abstract class AbstractRunCompatibilityTest extends AbstractCompatibilityTest {
    static final List<Entity> ORDERS = Version1Tables.createInitialOrders();

    enum ResumeMode {
        SAME_COMMAND,
        RUNS_RESUME
    }

    /** The value of {@code --to} in the samples. */
    final String location;

    private final List<String> history;

    /** @param history one line for each table of each run, newest first: run id, command, table, state and entity count */
    AbstractRunCompatibilityTest(VersionSamples samples, String location, String history) {
        super(samples);
        this.location = location;
        this.history = history.lines().toList();
    }

    /** A regular expression for the PartitionKeys that the killed import had written. */
    abstract String getImportedPartitionPattern();

    @BeforeEach
    void installBucket() throws IOException {
        serveBucket();
    }

    @Test
    void theHistoryIsPreservedAndExtended() {
        replaceTable("Types", createTypeSamples());
        cli.run("copy", "Types", "Added", "--run-id", "added").assertExitCode(0);

        assertThat(listRunFields("runId", "command", "table", "state", "entities"))
                .containsExactlyElementsOf(Stream.concat(Stream.of("added copy Added done 10"), history.stream())
                        .toList());
        assertThat(cli.run("runs", getRunId("Missing", "failed"))
                        .assertExitCode(0)
                        .out())
                .contains("has no table Missing");
        assertThat(cli.run("runs", getKilledRunId("Invoices")).assertExitCode(0).out())
                .contains("Invoices", "crashed");
    }

    @ParameterizedTest
    @EnumSource
    void aKilledExportKeepsItsStagedPartsAndScansTheRest(ResumeMode resumeMode) throws Exception {
        List<Entity> expected = changeAroundTheCheckpoint("Invoices", ORDERS);

        resumeRun(resumeMode, getKilledRunId("Invoices"), "export", "Invoices", "--to", location, PAGED_OPTIONS);

        assertThat(listSnapshotFields(location, "Invoices", "runId", "entities", "held"))
                .containsExactly(getKilledRunId("Invoices") + " 200 []");
        assertRestores(expected, location + "/Invoices");
        assertThat(resolveFile("Invoices/_work")).doesNotExist();
    }

    @ParameterizedTest
    @EnumSource
    void aKilledChangeExportFindsEachChangeOnce(ResumeMode resumeMode) throws Exception {
        List<Entity> expected = changeAroundTheCheckpoint("Orders", createOrdersAfter(1));

        JsonNode report = resumeRun(
                resumeMode, getKilledRunId("Orders"), "export", "Orders", "--to", location, "--changes", PAGED_OPTIONS);

        assertThat(formatRow(report.get("changes"), "inserted", "updated", "deleted"))
                .isEqualTo("1 3 2");
        assertThat(listSnapshotFields(location, "Orders", "runId", "parent"))
                .containsExactly(
                        getRunId("Orders", "done") + " null",
                        getKilledRunId("Orders") + " " + getRunId("Orders", "done"));
        assertRestores(expected, location + "/Orders");
    }

    @ParameterizedTest
    @EnumSource
    void aKilledExportOfTwoTablesResumesOnlyTheUnfinishedOne(ResumeMode resumeMode) throws Exception {
        List<Entity> expected = changeAroundTheCheckpoint("Visits", ORDERS);
        replaceTable("Types", createTypeSamples().subList(0, 1));
        List<String> encodingOptions = List.of("--format", "csv", "--compression", "zstd");

        resumeRun(
                resumeMode,
                getKilledRunId("Visits"),
                "export",
                "Types",
                "Visits",
                "--to",
                location,
                encodingOptions,
                PAGED_OPTIONS);

        assertRestores(expected, location + "/Visits");
        assertRestores(createTypeSamples(), location + "/Types");
    }

    @ParameterizedTest
    @EnumSource
    void aPartiallyCommittedSnapshotIsCompletedFromItsStagedParts(ResumeMode resumeMode) {
        replaceTable("Parcels", createOrdersAfter(1));
        List<String> encodingOptions = List.of("--format", "jsonl", "--compression", "zstd");

        resumeRun(
                resumeMode,
                getKilledRunId("Parcels"),
                "export",
                "Parcels",
                "--to",
                location,
                encodingOptions,
                PAGED_OPTIONS);

        assertThat(listSnapshotFields(location, "Parcels", "runId")).containsExactly(getKilledRunId("Parcels"));
        assertRestores(ORDERS, location + "/Parcels");
        assertThat(resolveFile("Parcels/_work")).doesNotExist();
    }

    @Test
    void theNextDaysExportStartsANewRunAndDeletesTheStagedSnapshot() {
        setClocks(upgradeTime.plus(Duration.ofDays(1)));
        replaceTable("Invoices", createOrdersAfter(1));

        cli.run("export", "Invoices", "--to", location).assertExitCode(0);

        assertThat(listRunFields("runId", "state")).contains(getKilledRunId("Invoices") + " abandoned");
        assertThat(resolveFile("Invoices/_work")).doesNotExist();
        assertRestores(createOrdersAfter(1), location + "/Invoices");
    }

    @Test
    void abandonDeletesOneStagedSnapshotAndPruneDeletesStaleOnes() {
        cli.run("runs", "abandon", getKilledRunId("Invoices")).assertExitCode(0);
        cli.run("prune", location).assertExitCode(0);
        assertThat(resolveFile("Invoices/_work")).doesNotExist();
        assertThat(resolveFile("Orders/_work")).isNotEmptyDirectory();
        assertThat(resolveFile("Visits/_work")).isNotEmptyDirectory();

        setClocks(upgradeTime.plus(Duration.ofDays(1)));
        cli.run("prune", location).assertExitCode(0);

        assertThat(resolveFile("Orders/_work")).doesNotExist();
        assertThat(resolveFile("Visits/_work")).doesNotExist();
        assertThat(resolveFile("Parcels").resolve(getKilledRunId("Parcels"))).doesNotExist();
        assertRestores(ORDERS, location + "/Orders");
    }

    @ParameterizedTest
    @EnumSource
    void aKilledImportWritesOnlyMissingEntities(ResumeMode resumeMode) {
        List<Entity> expected = createPartialTarget("Restored", getImportedPartitionPattern());

        JsonNode report = resumeRun(
                resumeMode,
                getKilledRunId("Restored"),
                "import",
                location + "/Orders",
                "--table",
                "Restored",
                SERIAL_OPTIONS);

        assertTableEquals("Restored", expected);
        assertThat(report.get("entities").asInt()).isEqualTo(200);
        assertThat(service.getStatistics().getWrittenCount()).isEqualTo(60);
    }

    @ParameterizedTest
    @EnumSource
    void aKilledCopyWritesOnlyMissingEntities(ResumeMode resumeMode) throws Exception {
        replaceTable("Invoices", ORDERS);
        reissueTokens("Invoices", "");
        List<Entity> expected = createPartialTarget("Copied", "p1[0-6]");

        JsonNode report = resumeRun(resumeMode, getKilledRunId("Copied"), "copy", "Invoices", "Copied", PAGED_OPTIONS);

        assertTableEquals("Copied", expected);
        assertThat(report.get("entities").asInt()).isEqualTo(200);
        assertThat(service.getStatistics().getWrittenCount()).isEqualTo(60);
    }

    @ParameterizedTest
    @EnumSource
    void aKilledPurgeDeletesTheRemainingUnchangedEntities(ResumeMode resumeMode) {
        replaceTable("Logs", ORDERS.subList(20, 80));
        Entity changedEntity = copyWithEditedStatus(ORDERS.get(50));
        service.getOrCreateTable("Logs").put(changedEntity);

        resumeRun(resumeMode, getKilledRunId("Logs"), "purge", location + "/Logs/archive", "--yes", SERIAL_OPTIONS);

        assertTableEquals("Logs", List.of(changedEntity));
        assertRestores(ORDERS, location + "/Logs");
    }

    /** Returns the ID of the samples' only run that has {@code tableName} in {@code state}. */
    String getRunId(String tableName, String state) {
        List<String> lines = history.stream()
                .filter(line -> line.contains(" " + tableName + " " + state + " "))
                .toList();
        assertThat(lines).hasSize(1);
        return lines.get(0).substring(0, lines.get(0).indexOf(' '));
    }

    String getKilledRunId(String tableName) {
        return getRunId(tableName, "crashed");
    }

    /** The file that the bucket serves at {@code relativePath} below {@link #location}. */
    Path resolveFile(String relativePath) {
        return backupRoot.resolve((location + "/" + relativePath).substring(FakeS3Bucket.ADDRESS.length() + 1));
    }

    /**
     * Resumes the stored run {@code runId}, asserts that it completes under that id, and returns its first table's
     * report.
     */
    JsonNode resumeRun(ResumeMode resumeMode, String runId, Object... command) {
        List<Object> arguments =
                resumeMode == ResumeMode.SAME_COMMAND ? List.of(command) : List.of("runs", "resume", runId);
        JsonNode report = cli.run(arguments, "--json").assertExitCode(0).getFirstTable();
        assertThat(report.get("runId").asText()).isEqualTo(runId);
        assertThat(formatRows(cli.run("runs", runId, "--json").assertExitCode(0).parseJson(), "state"))
                .containsOnly("done");
        return report;
    }

    /**
     * Modifies the last entity before a killed export's checkpoint and the first one after it. Returns the expected
     * snapshot contents, which include only the second change.
     */
    List<Entity> changeAroundTheCheckpoint(String tableName, List<Entity> entities)
            throws IOException, InterruptedException {
        replaceTable(tableName, entities);
        reissueTokens(tableName, "");
        List<Entity> expected = new ArrayList<>(entities);
        expected.set(120, copyWithEditedStatus(entities.get(120)));
        service.getOrCreateTable(tableName).put(copyWithEditedStatus(entities.get(119)), expected.get(120));
        return expected;
    }

    /**
     * Populates {@code tableName} with the partitions that a killed load had written, and returns its expected final
     * contents. One entity before the checkpoint is modified, so that a load from the beginning would reject it as a
     * conflict.
     */
    private List<Entity> createPartialTarget(String tableName, String partitionPattern) {
        List<Entity> expected = new ArrayList<>(ORDERS);
        expected.set(0, copyWithEditedStatus(ORDERS.get(0)));
        replaceTable(
                tableName,
                expected.stream()
                        .filter(entity -> entity.key().partitionKey().matches(partitionPattern))
                        .map(Entity::withoutTimestamp)
                        .toList());
        return expected;
    }

    static Entity copyWithEditedStatus(Entity entity) {
        return copyWithProperty(entity, "Status", Value.ofString("edited"));
    }
}
