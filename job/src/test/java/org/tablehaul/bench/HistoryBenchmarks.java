package org.tablehaul.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.snapshot.Manifest;
import org.tablehaul.snapshot.RunIds;
import org.tablehaul.testing.Snapshots;

/** Measures commands on a long history: 10,000 snapshots of one wide table, and 14 snapshots each of 3,000 tables. */
final class HistoryBenchmarks {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int ROUND_COUNT = 5;

    private HistoryBenchmarks() {}

    static void runBenchmarks(BenchmarkHarness harness) {
        BenchmarkHarness.printHeader(
                "History",
                "export, no history",
                "export",
                "CPU ratio",
                "first export, no index",
                "snapshots",
                "import",
                "prune");
        Map<String, Value> properties =
                IntStream.range(0, 200).boxed().collect(Collectors.toMap(i -> "Property" + i, Value::ofInt32));
        for (int i = 0; i < 100; i++) {
            harness.service.getOrCreateTable("Wide").put(new Entity(new EntityKey("p", "r" + i), properties));
        }
        measureHistory(harness, "10,000 snapshots of 200 properties", "Wide", 10_000, Duration.ofHours(1), ROUND_COUNT);
        for (int i = 0; i < 3000; i++) {
            harness.service.generateTable("Tenant" + i, KeyShape.DATES, EntityShape.TYPICAL, 10);
        }
        measureHistory(harness, "3,000 tables of 14 snapshots", "Tenant*", 14, Duration.ofDays(1), 1);
    }

    private static void measureHistory(
            BenchmarkHarness harness,
            String label,
            String tableGlob,
            int snapshotCount,
            Duration interval,
            int roundCount) {
        Path rootDirectory = harness.workingDirectory.resolve("history-" + snapshotCount);
        List<Object> exportArguments =
                List.of("export", tableGlob, "--keep", snapshotCount, BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        harness.runTablehaul(exportArguments, "--to", rootDirectory)
                .result()
                .parseJson()
                .findValuesAsText("snapshot")
                .forEach(snapshotPath -> createBackdatedCopies(Path.of(snapshotPath), snapshotCount, interval));
        BenchmarkHarness.Measurement unindexedMeasurement =
                harness.runTablehaul(exportArguments, "--to", rootDirectory);
        List<BenchmarkHarness.Measurement> baselineMeasurements = new ArrayList<>();
        List<BenchmarkHarness.Measurement> historyMeasurements = new ArrayList<>();
        for (int round = 0; round < roundCount; round++) {
            baselineMeasurements.add(harness.runTablehaul(exportArguments, "--to", rootDirectory + "-none-" + round));
            historyMeasurements.add(harness.runTablehaul(exportArguments, "--to", rootDirectory));
            assertThat(historyMeasurements.get(round).result().getFirstTable().get("deletedSnapshots"))
                    .hasSize(1);
        }
        BenchmarkHarness.Measurement listMeasurement = harness.runTablehaul("snapshots", rootDirectory);
        List<String> tableNames = harness.service.getTableNames();
        assertThat(listMeasurement.result().parseJson().get("snapshots")).hasSize(tableNames.size() * snapshotCount);
        Map<String, Long> checksums = tableNames.stream()
                .collect(Collectors.toMap(
                        tableName -> tableName,
                        tableName -> harness.service.getOrCreateTable(tableName).computeChecksum()));
        tableNames.forEach(harness.service::dropTable);
        BenchmarkHarness.Measurement importMeasurement =
                harness.runTablehaul("import", rootDirectory, BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        checksums.forEach((tableName, checksum) -> assertThat(
                        harness.service.getOrCreateTable(tableName).computeChecksum())
                .isEqualTo(checksum));
        tableNames.forEach(harness.service::dropTable);
        BenchmarkHarness.Measurement pruneMeasurement =
                harness.runTablehaul("prune", rootDirectory, "--keep", snapshotCount / 2);
        assertThat(Snapshots.listSnapshots(rootDirectory.resolve(tableNames.get(0))))
                .hasSize(snapshotCount / 2);
        BenchmarkHarness.printRow(
                label,
                getMedian(baselineMeasurements).formatSummary(),
                getMedian(historyMeasurements).formatSummary(),
                getMedian(historyMeasurements).cpuSeconds()
                        / getMedian(baselineMeasurements).cpuSeconds(),
                unindexedMeasurement.formatSummary(),
                listMeasurement.formatSummary(),
                importMeasurement.formatSummary(),
                pruneMeasurement.formatSummary());
    }

    private static BenchmarkHarness.Measurement getMedian(List<BenchmarkHarness.Measurement> measurements) {
        return measurements.stream()
                .sorted(Comparator.comparing(BenchmarkHarness.Measurement::cpuSeconds))
                .toList()
                .get(measurements.size() / 2);
    }

    /**
     * Replaces {@code snapshotPath} with {@code copyCount} backdated copies, {@code interval} apart. The parts are
     * hard links.
     */
    private static void createBackdatedCopies(Path snapshotPath, int copyCount, Duration interval) {
        try {
            ObjectNode manifest = (ObjectNode)
                    JSON.readTree(snapshotPath.resolve(Manifest.FILE_NAME).toFile());
            Files.delete(snapshotPath.resolve(Manifest.FILE_NAME));
            for (int sequenceNumber = 1; sequenceNumber <= copyCount; sequenceNumber++) {
                Instant time = Instant.now().minus(interval.multipliedBy(copyCount + 1 - sequenceNumber));
                Path copyDirectory = Files.createDirectory(snapshotPath.resolveSibling(RunIds.of(time)));
                for (Path file : Snapshots.listFilesRecursively(snapshotPath)) {
                    Files.createLink(copyDirectory.resolve(file.getFileName()), file);
                }
                manifest.put("runId", RunIds.of(time))
                        .put("owner", UUID.randomUUID().toString())
                        .put("sequence", sequenceNumber);
                List.of("runStart", "scanStart", "scanEnd").forEach(field -> manifest.put(field, time.toString()));
                JSON.writerWithDefaultPrettyPrinter()
                        .writeValue(copyDirectory.resolve(Manifest.FILE_NAME).toFile(), manifest);
            }
            FileUtils.deleteDirectory(snapshotPath.toFile());
            Files.delete(snapshotPath.resolveSibling("_catalog"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
