package org.tablehaul.e2e.purge;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.azurite.Azurite;
import org.tablehaul.azurite.SdkTableClient;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.Fault;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.sim.SimulatedService;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.snapshot.RetentionMark;
import org.tablehaul.snapshot.TableDirectory;
import org.tablehaul.storage.LocalStore;
import org.tablehaul.testing.Cli;
import org.tablehaul.testing.EdgeCaseEntities;
import org.tablehaul.testing.Snapshots;

class PurgeTest extends CommandTest {
    private static final String OLD_ENTITIES_FILTER = "Lot lt 300";

    private static boolean isOld(Entity entity) {
        return entity.properties().get("Lot").number() < 300;
    }

    private Cli.Result runPurge(Object... options) {
        return cli.run("purge", backupRoot.resolve("Orders/archive"), List.of(options));
    }

    private void exportArchive(Object... options) {
        runOrdersExport("--filter", OLD_ENTITIES_FILTER, "--run-id", "archive", List.of(options))
                .assertExitCode(0);
    }

    @ParameterizedTest
    @CsvSource({"parquet,ONE_PARTITION", "csv,GUID_PARTITIONS", "jsonl,NON_LATIN"})
    void deletesArchivedUnchangedEntitiesOnlyWithYes(String format, KeyShape keyShape) {
        SimulatedTable table = service.generateTable("Orders", keyShape, EntityShape.TYPICAL, 1000);
        exportArchive("--format", format);
        List<Entity> oldEntities =
                table.listEntities().stream().filter(PurgeTest::isOld).toList();
        Entity rewrittenEntity = oldEntities.get(0);
        Entity changedEntityWithSameTimestamp = new Entity(
                oldEntities.get(1).key(),
                Map.of("Lot", Value.ofInt32(-1)),
                table.get(oldEntities.get(1).key()).orElseThrow().timestamp());
        table.put(rewrittenEntity, changedEntityWithSameTimestamp)
                .delete(oldEntities.get(2).key());

        assertThat(runPurge().assertExitCode(0).out())
                .contains("would purge Orders: 297 entities", "because they changed: 2; already gone: 1");
        assertThat(table.size()).isEqualTo(999);
        assertThat(backupRoot.resolve("Orders/archive/_retention")).doesNotExist();
        assertThat(runPurge("--yes").assertExitCode(0).out()).contains("297 entities deleted");

        assertThat(table.listEntities())
                .hasSize(702)
                .filteredOn(PurgeTest::isOld)
                .containsExactly(rewrittenEntity, changedEntityWithSameTimestamp.withoutTimestamp());
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "jsonl"})
    void readsManyPartitionsPerRequestAndDetectsEachChange(String format) {
        SimulatedTable table = service.generateTable("Orders", KeyShape.GUID_PARTITIONS, EntityShape.TYPICAL, 600);
        runOrdersExport("--run-id", "archive", "--format", format).assertExitCode(0);
        List<Entity> storedEntities = table.stream().toList();
        Entity rewrittenEntity = storedEntities.get(100).withoutTimestamp();
        Entity emptiedEntity = new Entity(
                storedEntities.get(200).key(), Map.of(), storedEntities.get(200).timestamp());
        table.put(rewrittenEntity, emptiedEntity).delete(storedEntities.get(300).key());
        service.getStatistics().reset();

        assertThat(runPurge().assertExitCode(0).out())
                .contains("597 entities", "because they changed: 2; already gone: 1");
        assertThat(service.getStatistics().getRequestCount()).isLessThan(20);
        runPurge("--yes").assertExitCode(0);

        assertThat(table.listEntities()).containsExactly(rewrittenEntity, emptiedEntity.withoutTimestamp());
    }

    @Test
    void scansFewExtraEntitiesForASparseArchive() {
        service.generateTable("Orders", KeyShape.GUID_PARTITIONS, EntityShape.NARROW, 40_000);
        exportArchive("--page-size", 100);
        service.getStatistics().reset();

        assertThat(runPurge().assertExitCode(0).out()).contains("would purge Orders: 12,000 entities");

        assertThat(service.getStatistics().getScannedCount()).isLessThan(12_000 * 5 / 4);
    }

    @Test
    void worksOnAzurite() {
        String connectionString = Azurite.getSharedInstance().getConnectionString();
        String tableName = Azurite.createUniqueName("Purged");
        SdkTableClient sdkClient = new SdkTableClient(connectionString);
        sdkClient.writeEntities(tableName, EdgeCaseEntities.getAllEntities());
        cli.setVariable("AZURE_STORAGE_CONNECTION_STRING", connectionString)
                .run("export", tableName, "--to", backupRoot)
                .assertExitCode(0);
        List<Entity> newerEntities = List.of(new Entity(new EntityKey("newer", "entity"), Map.of()));
        sdkClient.writeEntities(tableName, newerEntities);

        cli.run("purge", Snapshots.getOnlySnapshot(backupRoot.resolve(tableName)), "--yes")
                .assertExitCode(0);

        assertThat(sdkClient.readEntities(tableName)).isEqualTo(newerEntities);
    }

    @ParameterizedTest
    @CsvSource({"APPLIED_THEN_DROPPED,1", "APPLIED_THEN_DROPPED,100", "APPLIED_THEN_ERROR,100", "APPLIED_LATE,100"})
    void aDeleteWhoseResponseIsLostCountsAsDeleted(Fault fault, int entityCount) {
        SimulatedTable table = service.generateTable("Orders", KeyShape.ONE_PARTITION, EntityShape.NARROW, entityCount);
        runOrdersExport("--run-id", "archive").assertExitCode(0);
        service.getFaults().injectNext(1, fault).setLateWriteDelay(Duration.ofMillis(10));

        assertThat(runPurge("--yes", "--json")
                        .assertExitCode(0)
                        .getFirstTable()
                        .get("deleted")
                        .asInt())
                .isEqualTo(entityCount);

        assertThat(table.size()).isZero();
    }

    @Test
    void anEntityWrittenBetweenTheReadAndTheDeleteIsKept() {
        SimulatedTable table = service.generateTable("Orders", KeyShape.ONE_PARTITION, EntityShape.NARROW, 100);
        runOrdersExport("--run-id", "archive").assertExitCode(0);
        Entity concurrentlyWrittenEntity = table.listEntities().get(50);
        AtomicBoolean hasFired = new AtomicBoolean();
        service.onRequest(request -> {
            if (request.isWrite() && !hasFired.getAndSet(true)) {
                table.put(concurrentlyWrittenEntity);
            }
        });

        runPurge("--yes").assertExitCode(0);

        assertThat(table.listEntities()).containsExactly(concurrentlyWrittenEntity);
    }

    @Test
    void rejectsASnapshotThatIsNotACompleteCopy() throws IOException {
        SimulatedTable table = createOrdersTable(100);
        Path directory = backupRoot.resolve("Orders");
        runOrdersExport("--run-id", "selected", "--select", "Lot").assertExitCode(0);
        runOrdersExport("--run-id", "untyped", "--format", "csv", "--csv-no-types")
                .assertExitCode(0);
        runOrdersExport("--run-id", "archive").assertExitCode(0);
        runOrdersExport("--run-id", "changes", "--changes").assertExitCode(0);

        assertThat(cli.run("purge", directory.resolve("selected"), "--yes")
                        .assertExitCode(1)
                        .err())
                .contains("selected properties");
        assertThat(cli.run("purge", directory.resolve("untyped"), "--yes")
                        .assertExitCode(1)
                        .err())
                .contains("without types");
        assertThat(cli.run("purge", directory.resolve("changes"), "--yes")
                        .assertExitCode(1)
                        .err())
                .contains("change set");
        assertThat(cli.run("purge", directory, "--yes").assertExitCode(1).err()).contains("never selects");
        assertThat(runPurge("--yes", "--table", "Other").assertExitCode(1).err())
                .contains("not Other");
        try (SimulatedService otherAccount = SimulatedService.start("otheraccount")) {
            assertThat(new Cli(home, otherAccount.getConnectionString())
                            .run("purge", directory.resolve("archive"), "--yes")
                            .assertExitCode(1)
                            .err())
                    .contains("not otheraccount");
        }
        String keyRangeConnectionString =
                service.getConnectionString(service.createTableSas("Orders", "rd", Map.of("spk", "2")));
        assertThat(new Cli(home, keyRangeConnectionString)
                        .run("purge", directory.resolve("archive"), "--yes")
                        .assertExitCode(1)
                        .err())
                .contains("key range");
        Files.writeString(directory.resolve("archive/part-00000.parquet"), "!", StandardOpenOption.APPEND);
        assertThat(runPurge("--yes").assertExitCode(1).err()).contains("corrupt", "part-00000.parquet");
        assertThat(table.size()).isEqualTo(100);
    }

    @Test
    void retentionNeitherDeletesNorCountsAPurgeArchive() {
        createOrdersTable(1000);
        runOrdersExport("--filter", OLD_ENTITIES_FILTER, "--run-id", "earlier", "--scheduled", "--keep", 9)
                .assertExitCode(0);
        exportArchive();
        service.onRequest(request -> assertThat(
                        !request.isWrite() || Files.exists(backupRoot.resolve("Orders/archive/_retention")))
                .as("the retention marker precedes every delete")
                .isTrue());
        runPurge("--yes").assertExitCode(0);

        runOrdersExport("--filter", OLD_ENTITIES_FILTER, "--run-id", "later", "--scheduled", "--keep", 2)
                .assertExitCode(0);
        assertThat(Snapshots.listSnapshots(backupRoot.resolve("Orders"))).hasSize(3);
        runOrdersExport("--filter", OLD_ENTITIES_FILTER, "--run-id", "last", "--scheduled", "--keep", 1)
                .assertExitCode(0);

        assertThat(Snapshots.listSnapshots(backupRoot.resolve("Orders")))
                .map(snapshot -> snapshot.getFileName().toString())
                .containsExactly("archive", "last");
    }

    @Test
    void aSnapshotMarkedAsExpiredIsRejected() throws IOException {
        SimulatedTable table = createOrdersTable(100);
        exportArchive();
        RetentionMark.EXPIRED.tryWrite(
                new TableDirectory(new LocalStore(backupRoot), "Orders").getSnapshotDirectory("archive"));

        assertThat(runPurge("--yes").assertExitCode(1).err()).contains("being deleted");

        assertThat(table.size()).isEqualTo(100);
    }

    @Test
    void aCompletedRunIsReportedAsAlreadyPurged() {
        createOrdersTable(100);
        exportArchive();
        runPurge("--yes", "--run-id", "once").assertExitCode(0);

        assertThat(runPurge("--yes", "--run-id", "once").assertExitCode(0).out())
                .startsWith("already purged Orders");
    }
}
