package org.tablehaul.e2e.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tablehaul.e2e.compatibility.Version1Tables.createTypeSamples;
import static org.tablehaul.e2e.compatibility.Version2Tables.BACKUP_LOCATION;
import static org.tablehaul.e2e.compatibility.Version2Tables.BY_PARTITION_KEY;
import static org.tablehaul.e2e.compatibility.Version2Tables.BY_TIMESTAMP;
import static org.tablehaul.e2e.compatibility.Version2Tables.DELTA_LOCATION;
import static org.tablehaul.e2e.compatibility.Version2Tables.createCustomers;
import static org.tablehaul.e2e.compatibility.Version2Tables.createDivergedOrders;
import static org.tablehaul.e2e.compatibility.Version2Tables.createEvents;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.storage.FakeS3Bucket;
import org.tablehaul.testing.DeltaTable;
import org.tablehaul.testing.TimeKeys;

/** Resumes the runs that release 0.2.0 left unfinished. Each subclass installs one kind of job repository. */
abstract class AbstractVersion2RunsTest extends AbstractRunCompatibilityTest {
    /** The value of {@code --undo} in the samples. */
    private static final String STORED_UNDO_DIRECTORY = "/tmp/sample-files";

    private static final List<String> JSONL_ZSTD_OPTIONS = List.of("--format", "jsonl", "--compression", "zstd");

    AbstractVersion2RunsTest(VersionSamples samples, String history) {
        super(samples, BACKUP_LOCATION, history);
    }

    /** Runs {@code sql} in the job repository. */
    abstract void executeSql(String sql);

    /** The filter with which the killed increment by Timestamp obtained its continuation token. */
    abstract String getKilledTimestampFilter();

    @ParameterizedTest
    @EnumSource
    void aKilledNamedExportKeepsItsPartsAndIsExemptFromRetention(ResumeMode resumeMode) throws Exception {
        List<Entity> expected = changeAroundTheCheckpoint("Payments", ORDERS);

        resumeRun(
                resumeMode,
                "nightly-2",
                "export",
                "Payments",
                "--to",
                BACKUP_LOCATION,
                "--run-id",
                "nightly-2",
                "--keep",
                1,
                JSONL_ZSTD_OPTIONS,
                PAGED_OPTIONS);

        cli.run(
                        "export",
                        "Payments",
                        "--to",
                        BACKUP_LOCATION,
                        "--run-id",
                        "nightly-3",
                        "--scheduled",
                        "--keep",
                        1,
                        JSONL_ZSTD_OPTIONS)
                .assertExitCode(0);

        assertThat(listSnapshotFields(BACKUP_LOCATION, "Payments", "runId", "held"))
                .containsExactly("nightly-1 [named]", "nightly-2 [named]", "nightly-3 []");
        assertRestores(expected, BACKUP_LOCATION + "/Payments/nightly-2");
        assertThat(resolveFile("Payments/_work")).doesNotExist();
    }

    @ParameterizedTest
    @EnumSource
    void aKilledIncrementByTimestampKeepsItsPartsAndLeavesNoGap(ResumeMode resumeMode) throws Exception {
        assertIncrementResumes(resumeMode, "ByTimestamp", BY_TIMESTAMP, getKilledTimestampFilter());
    }

    @ParameterizedTest
    @EnumSource
    void aKilledIncrementByKeyKeepsItsPartsAndLeavesNoGap(ResumeMode resumeMode) throws Exception {
        assertIncrementResumes(
                resumeMode,
                "ByPartitionKey",
                BY_PARTITION_KEY,
                "PartitionKey ge '2027010909' and PartitionKey lt '2027010913'");
    }

    @ParameterizedTest
    @EnumSource
    void anExportKilledBeforeItsDeltaCommitCommitsWithoutScanningAgain(ResumeMode resumeMode) {
        replaceTable("Mirrored", createCustomers(2));

        resumeRun(
                resumeMode,
                getKilledRunId("Mirrored"),
                "export",
                "Mirrored",
                "--to",
                BACKUP_LOCATION,
                "--changes",
                "--delta",
                DELTA_LOCATION);

        DeltaTable deltaTable = new DeltaTable(backupRoot.resolve("lake/Mirrored"));
        assertThat(deltaTable.countVersions()).isEqualTo(2);
        deltaTable.assertLatestVersionContainsExactly(createCustomers(1));
        assertRestores(createCustomers(1), BACKUP_LOCATION + "/Mirrored");
    }

    @ParameterizedTest
    @EnumSource
    void aKilledImportOfACsvFileWritesOnlyMissingEntities(ResumeMode resumeMode) {
        List<Entity> expected = new ArrayList<>(Version2Tables.createReadings());
        // The first entity precedes the checkpoint, so only an import from the beginning would reject it as a conflict.
        expected.set(0, copyWithEditedStatus(expected.get(0)));
        replaceTable(
                "Readings",
                expected.stream()
                        .filter(entity -> entity.partitionKey().matches("s1.|s2[013]"))
                        .toList());
        List<String> keyOptions = List.of("--partition-key", "{Site}", "--row-key", "{Day}");

        JsonNode report = resumeRun(
                resumeMode,
                getKilledRunId("Readings"),
                "import",
                FakeS3Bucket.ADDRESS + "/input/readings.csv.gz",
                "--table",
                "Readings",
                keyOptions,
                SERIAL_OPTIONS);

        assertTableEquals("Readings", expected);
        assertThat(report.get("entities").asInt()).isEqualTo(1500);
        assertThat(service.getStatistics().getWrittenCount()).isEqualTo(200);
    }

    @ParameterizedTest
    @EnumSource
    void aKilledImportSyncWritesTheRestAndItsUndoCoversBothAttempts(ResumeMode resumeMode) throws IOException {
        assertSyncResumes(
                resumeMode,
                "ImportSynced",
                List.of("import", BACKUP_LOCATION + "/Logs/archive", "--table", "ImportSynced"));
    }

    @ParameterizedTest
    @EnumSource
    void aKilledCopySyncWritesTheRestAndItsUndoCoversBothAttempts(ResumeMode resumeMode) throws IOException {
        replaceTable("Invoices", ORDERS);

        assertSyncResumes(resumeMode, "CopySynced", List.of("copy", "Invoices", "CopySynced"));
    }

    @Test
    void theUndoOfAResumedSyncKeepsTheWritesOfOtherWriters() throws IOException {
        Path undoDirectory = installKilledSync("ImportSynced");
        // Each list has a key that the sync inserts, one that it replaces, and one that it deletes.
        List<Entity> writesBeforeResume = List.of(
                copyWithEditedStatus(ORDERS.get(0)),
                copyWithEditedStatus(ORDERS.get(1)),
                Entity.of("p10", "s-extra").with("Index", -1));
        List<Entity> writesAfterResume = List.of(
                copyWithEditedStatus(ORDERS.get(160)),
                copyWithEditedStatus(ORDERS.get(161)),
                Entity.of("p18", "s-extra").with("Index", -1));
        SimulatedTable expectedTable = service.getOrCreateTable("Expected");
        expectedTable.putAll(createDivergedOrders());
        expectedTable.putAll(writesBeforeResume);
        expectedTable.putAll(writesAfterResume);
        SimulatedTable targetTable = service.getOrCreateTable("ImportSynced");
        writesBeforeResume.forEach(entity -> targetTable.put(entity.withoutTimestamp()));
        List<Object> undoCommand = resumeSyncWithConflicts(
                "ImportSynced", undoDirectory, "import", BACKUP_LOCATION + "/Logs/archive", "--table", "ImportSynced");
        writesAfterResume.forEach(entity -> targetTable.put(entity.withoutTimestamp()));

        assertThat(cli.run(undoCommand).assertExitCode(3).err()).doesNotContain("no fingerprints");

        assertTableEquals("ImportSynced", expectedTable.listEntities());
    }

    /** The killed attempt inserted a value that the source no longer has, so no fingerprint identifies its writer. */
    @Test
    void theUndoOfAResumedCopySyncReportsAValueWhoseWriterIsUnknown() throws IOException {
        Path undoDirectory = installKilledSync("CopySynced");
        replaceTable("Invoices", ORDERS);
        service.getOrCreateTable("Invoices").put(copyWithEditedStatus(ORDERS.get(0)));
        List<Object> undoCommand =
                resumeSyncWithConflicts("CopySynced", undoDirectory, "copy", "Invoices", "CopySynced");

        assertThat(cli.run(undoCommand).assertExitCode(3).out()).contains("written after the sync: 1");

        List<Entity> expected = new ArrayList<>(createDivergedOrders());
        expected.add(0, ORDERS.get(0));
        assertTableEquals("CopySynced", expected);
    }

    @Test
    void aCompletedCopyWritesOnlyMissingKeys() {
        replaceTable("Types", createTypeSamples());
        List<Entity> expected = new ArrayList<>(createTypeSamples());
        expected.set(0, copyWithEditedStatus(createTypeSamples().get(0)));
        replaceTable("Spare", expected.subList(0, 7));

        cli.run("copy", "Types", "Spare", "--run-id", "spare").assertExitCode(0);

        assertTableEquals("Spare", expected);
        assertThat(service.getStatistics().getWrittenCount()).isEqualTo(3);
    }

    /** An increment records no deletes, so an entity that was deleted after the kill is restored only from a saved part. */
    private void assertIncrementResumes(
            ResumeMode resumeMode, String tableName, String incrementalOption, String killedRunFilter)
            throws Exception {
        replaceTable(tableName, createEvents(incrementalOption, 8, 12));
        reissueTokens(tableName, killedRunFilter);
        Entity stagedEntity = TimeKeys.createEntity(incrementalOption, Instant.parse("2027-01-09T09:12:00Z"), 1062)
                .with("Minute", 62);
        assertThat(service.getOrCreateTable(tableName).listEntities()).contains(stagedEntity);
        service.getOrCreateTable(tableName).delete(stagedEntity.key());
        List<Object> command = List.of(
                "export",
                tableName,
                "--to",
                BACKUP_LOCATION,
                "--incremental",
                incrementalOption,
                JSONL_ZSTD_OPTIONS,
                PAGED_OPTIONS);

        resumeRun(resumeMode, getKilledRunId(tableName), command);
        service.getOrCreateTable(tableName)
                .putAll(Version2Tables.createEventsAfter(upgradeTime, incrementalOption, 8, 13));
        setClocks(Version2Tables.getExportTime(14));
        cli.run(command).assertExitCode(0);

        List<Entity> expected =
                service.getOrCreateTable(tableName).put(stagedEntity).listEntities();
        assertRestores(expected, BACKUP_LOCATION + "/" + tableName);
        assertNewestRepeatsNoVersion(resolveFile(tableName));
        assertThat(resolveFile(tableName + "/_work")).doesNotExist();
    }

    /** Installs the undo files and the target table of a killed sync, and returns the undo directory. */
    private Path installKilledSync(String tableName) throws IOException {
        Path undoDirectory = copyUndoFiles();
        executeSql(String.format(
                "UPDATE TABLEHAUL_TASK SET JOB_PLAN = REPLACE(JOB_PLAN, '%1$s', '%2$s'), COMMAND = REPLACE(COMMAND, '%1$s', '%2$s')",
                STORED_UNDO_DIRECTORY, undoDirectory));
        replaceTable(tableName, createDivergedOrders());
        // The killed attempt had made three of the ten inserts. Only its keys file records them.
        service.getOrCreateTable(tableName)
                .putAll(Stream.of(0, 160, 180)
                        .map(index -> ORDERS.get(index).withoutTimestamp())
                        .toList());
        return undoDirectory;
    }

    /** Resumes a killed sync, which skips at least one entity, and returns the arguments of its undo. */
    private List<Object> resumeSyncWithConflicts(String tableName, Path undoDirectory, Object... command) {
        JsonNode report = cli.run(
                        List.of(command), "--sync", "--yes", "--undo", undoDirectory, SERIAL_OPTIONS, "--json")
                .assertExitCode(3)
                .getFirstTable();
        return List.of(
                "import",
                report.get("undoFile").asText(),
                "--table",
                tableName,
                "--sync",
                "--keys",
                report.get("keysFile").asText(),
                "--yes",
                "--undo",
                home);
    }

    private void assertSyncResumes(ResumeMode resumeMode, String tableName, List<String> command) throws IOException {
        Path undoDirectory = installKilledSync(tableName);
        String runId = getKilledRunId(tableName);

        JsonNode report =
                resumeRun(resumeMode, runId, command, "--sync", "--yes", "--undo", undoDirectory, SERIAL_OPTIONS);

        assertTableEquals(tableName, ORDERS);
        assertThat(formatRow(report, "inserted", "replaced", "deleted")).isEqualTo("7 10 10");
        assertThat(Path.of(report.get("undoFile").asText()))
                .isEqualTo(undoDirectory.resolve(tableName + "-" + runId + ".undo.jsonl"));
        assertUndoRestores(
                createDivergedOrders(),
                tableName,
                report.get("undoFile").asText(),
                report.get("keysFile").asText());
    }
}
