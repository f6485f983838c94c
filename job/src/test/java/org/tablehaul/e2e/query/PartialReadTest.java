package org.tablehaul.e2e.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.azurite.Azurite;
import org.tablehaul.base.Failure;
import org.tablehaul.client.json.EntityJson;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.Value;
import org.tablehaul.entity.filter.Comparison;
import org.tablehaul.entity.filter.Filter;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.snapshot.Chain;
import org.tablehaul.snapshot.TableDirectory;
import org.tablehaul.snapshot.read.EntitySelector;
import org.tablehaul.snapshot.read.SnapshotReader;
import org.tablehaul.storage.FaultProxy;
import org.tablehaul.storage.LocalStore;
import org.tablehaul.storage.TestStorageLocations;
import org.tablehaul.testing.Snapshots;

/** Reads a subset of the entities of a snapshot or a chain, through {@code cat} and {@code import}. */
class PartialReadTest extends CommandTest {
    private List<Entity> runCat(Object source, Object... options) {
        String output =
                cli.run("cat", source, List.of(options)).assertExitCode(0).out();
        return EntityJson.parse(List.of(output.getBytes(UTF_8))).entities().stream()
                .sorted(Comparator.comparing(Entity::key))
                .toList();
    }

    private static String generateRandomFilter(Random random, List<Entity> entities, int depth) {
        Entity sampleEntity = entities.get(random.nextInt(entities.size()));
        String operator = " " + List.of(Comparison.Operator.values()).get(random.nextInt(6)) + " ";
        return switch (random.nextInt(depth == 0 ? 4 : 8)) {
            case 0 -> "PartitionKey eq " + Value.quote(sampleEntity.partitionKey());
            case 1 ->
                "PartitionKey" + operator
                        + Value.quote(sampleEntity
                                .partitionKey()
                                .substring(
                                        0, sampleEntity.partitionKey().offsetByCodePoints(0, 1 + random.nextInt(2))));
            case 2 -> "RowKey" + operator + Value.quote(sampleEntity.rowKey());
            case 3 -> "Lot" + operator + random.nextInt(1100);
            case 4 -> "not (" + generateRandomFilter(random, entities, depth - 1) + ")";
            default ->
                "(" + generateRandomFilter(random, entities, depth - 1)
                        + (random.nextInt(3) == 0 ? ") or (" : ") and (")
                        + generateRandomFilter(random, entities, depth - 1) + ")";
        };
    }

    @ParameterizedTest
    @CsvSource({
        "parquet,PARTITIONS_OF_40,TYPICAL,9000",
        "parquet,NON_LATIN,SPARSE,6000",
        "parquet,LONG_PREFIXES,CHANGING_AT_THE_END,6000",
        "csv,DATES,NARROW,1500",
        "jsonl,DATES,NARROW,1500"
    })
    @Tag("stress")
    void aChainQueryReturnsTheSameResultAsTheService(
            String format, KeyShape keyShape, EntityShape entityShape, int entityCount) {
        SimulatedTable table = service.generateTable("Orders", keyShape, entityShape, entityCount);
        Random random = new Random(entityCount);
        for (int day = 0; day < 3; day++) {
            table.applyRandomChanges(day, 100, 50, 50);
            exportNextDay("--changes", "--format", format, "--max-rate", "unlimited", "--page-size", 300);
            List<Entity> allEntities = table.listEntities();
            for (int queryIndex = 0; queryIndex < 6; queryIndex++) {
                List<Object> options = List.of(
                        "--filter",
                        generateRandomFilter(random, allEntities, 2),
                        "--select",
                        random.nextBoolean() ? "" : "Lot,Absent",
                        "--max-rate",
                        "unlimited");

                assertThat(runCat(backupRoot.resolve("Orders"), options))
                        .as("%s", options)
                        .isEqualTo(runCat("Orders", options));
            }
        }
    }

    @Test
    void readingOnePartitionDownloadsAFractionOfTheSnapshot() throws IOException {
        SimulatedTable table = service.generateTable("Orders", KeyShape.PARTITIONS_OF_40, EntityShape.TYPICAL, 300_000);
        TestStorageLocations.TestStorageLocation location = TestStorageLocations.createBlobLocation();
        long snapshotByteCount = location.configureCli(cli)
                .run("export", "Orders", "--to", location.address(), "--max-rate", "unlimited", "--json")
                .assertExitCode(0)
                .getFirstTable()
                .get("bytes")
                .asLong();
        String partitionKey =
                KeyShape.PARTITIONS_OF_40.getKeyAt(123_456, 300_000).partitionKey();
        try (FaultProxy proxy = new FaultProxy(Azurite.getSharedInstance().getBlobEndpoint())) {
            proxy.wrapLocation(location).configureCli(cli);

            assertThat(runCat(location.address() + "/Orders", "--filter", "PartitionKey eq '" + partitionKey + "'"))
                    .hasSize(40)
                    .allMatch(entity -> table.get(entity.key()).equals(Optional.of(entity)));
            assertThat(proxy.getResponseByteCount()).isLessThan(snapshotByteCount / 3);
        }
    }

    /**
     * A partial read computes no SHA-256, so the footer and page checksums must detect every corruption that would
     * change the result.
     */
    @Test
    @Tag("stress")
    void noFlippedBitChangesAPartialReadResult() throws IOException {
        for (int rowIndex = 0; rowIndex < 300; rowIndex++) {
            service.getOrCreateTable("Orders")
                    .put(Entity.of("p" + rowIndex / 100, "r" + rowIndex)
                            .with("Kind", "k" + rowIndex % 2)
                            .with("N", rowIndex % 3 == 0 ? null : rowIndex)
                            .with("On", rowIndex % 5 == 0));
        }
        runOrdersExport("--page-size", 100).assertExitCode(0);
        Chain chain = Chain.load(new TableDirectory(new LocalStore(backupRoot), "Orders")
                .getSnapshotDirectory(getOrdersSnapshot().getFileName().toString())
                .readSnapshot()
                .orElseThrow());
        EntitySelector selector = EntitySelector.of(Filter.parse("PartitionKey eq 'p1' and RowKey ge 'r150'"));
        List<Entity> expected = readEntities(chain, selector);
        Path partFile = getOrdersSnapshot().resolve("part-00000.parquet");
        byte[] bytes = Files.readAllBytes(partFile);
        int failureCount = 0;
        try (FileChannel channel = FileChannel.open(partFile, StandardOpenOption.WRITE)) {
            for (int bitIndex = 0; bitIndex < bytes.length * 8; bitIndex++) {
                channel.write(
                        ByteBuffer.wrap(new byte[] {(byte) (bytes[bitIndex / 8] ^ (1 << (bitIndex % 8)))}),
                        bitIndex / 8);
                try {
                    assertThat(readEntities(chain, selector).equals(expected))
                            .as("bit %d of byte %d", bitIndex % 8, bitIndex / 8)
                            .isTrue();
                } catch (Failure e) {
                    failureCount++;
                }
                channel.write(ByteBuffer.wrap(bytes, bitIndex / 8, 1), bitIndex / 8);
            }
        }
        assertThat(expected).hasSize(50);
        assertThat(failureCount).isGreaterThan(bytes.length * 4);
    }

    private static List<Entity> readEntities(Chain chain, EntitySelector selector) throws IOException {
        List<Entity> entities = new ArrayList<>();
        SnapshotReader.open(chain, selector, () -> {}).forEach(block -> entities.addAll(block.entities()));
        return entities;
    }

    @Test
    void anImportWritesTheSelectedEntitiesAndReportsMissingOnes() throws IOException {
        SimulatedTable table = createOrdersTable(600);
        runOrdersExport().assertExitCode(0);
        List<Entity> allEntities = table.listEntities();
        Path keysFile = Files.writeString(
                home.resolve("keys.csv"),
                "PartitionKey,RowKey\nno,such\n"
                        + allEntities.subList(10, 13).stream()
                                .map(entity -> entity.partitionKey() + "," + entity.rowKey() + "\n")
                                .collect(Collectors.joining()));

        assertThat(restoreEntities(getOrdersSnapshot(), "--keys", keysFile)).isEqualTo(allEntities.subList(10, 13));
        assertThat(restoreEntities(getOrdersSnapshot(), "--skip-keys", keysFile))
                .hasSize(597)
                .doesNotContain(allEntities.get(11));
        assertThat(restoreEntities(getOrdersSnapshot(), "--filter", "Lot lt 100"))
                .isNotEmpty()
                .isEqualTo(allEntities.stream()
                        .filter(entity -> entity.getInt("Lot") < 100)
                        .toList());
        assertThat(restoreEntities(keysFile, "--filter", "PartitionKey eq 'no'"))
                .containsExactly(Entity.of("no", "such"));
        assertThat(cli.run("import", getOrdersSnapshot(), "--keys", keysFile)
                        .assertExitCode(0)
                        .err())
                .contains("only 3 of the 4 listed keys");
        assertThat(cli.run("import", getOrdersSnapshot(), "--filter", "Lot eq '5' or lot eq 5")
                        .assertExitCode(0)
                        .err())
                .contains("Lot has Int32", "Did you mean Lot?", "no entity of");
        cli.run("import", getOrdersSnapshot(), "--filter", "startswith(RowKey, 'a')")
                .assertExitCode(2);
    }

    @Test
    void corruptionInTheSelectionIsDetectedBeforeTheFirstWrite() {
        createOrdersTable(3000);
        runOrdersExport("--checkpoint-every", "0s").assertExitCode(0);
        Snapshots.flipBit(getOrdersSnapshot().resolve("part-00002.parquet"));

        assertThat(cli.run("import", getOrdersSnapshot(), "--table", "Restored", "--filter", "Lot ge 0")
                        .assertExitCode(1)
                        .err())
                .contains("corrupt");

        assertThat(service.getTableNames()).containsExactly("Orders");
    }
}
