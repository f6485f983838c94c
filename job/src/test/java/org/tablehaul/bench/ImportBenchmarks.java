package org.tablehaul.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tablehaul.client.json.EntityJson;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.sim.Statistics;

/** Measures import throughput into an account with 25 ms write latency and a limit of 20,000 entities per second. */
final class ImportBenchmarks {
    private static final int ACCOUNT_RATE_LIMIT = 20_000;
    private static final int ROUND_COUNT = 3;

    private ImportBenchmarks() {}

    static void benchmarkRateLimit(BenchmarkHarness harness) {
        harness.service.getBehaviour().writeLatency(Duration.ofMillis(25), Duration.ZERO);
        BenchmarkHarness.printHeader(
                "Input",
                "Options",
                "Entities",
                "Seconds",
                "Entities/s",
                "Of the cap, %",
                "Throttled, %",
                "CPU s",
                "Peak MB");
        SimulatedTable multiEntityPartitionTable =
                harness.service.generateTable("Forty", KeyShape.PARTITIONS_OF_40, EntityShape.TYPICAL, 1_000_000);
        Path snapshotPath = exportTable(harness, multiEntityPartitionTable);
        measureImport(
                harness,
                "partitions of 40",
                multiEntityPartitionTable,
                snapshotPath,
                BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        measureImport(harness, "partitions of 40", multiEntityPartitionTable, snapshotPath, List.of());
        measureImport(
                harness,
                "the same, shuffled in one JSON Lines file",
                multiEntityPartitionTable,
                writeShuffledFile(harness, multiEntityPartitionTable),
                BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        SimulatedTable singleEntityPartitionTable =
                harness.service.generateTable("Single", KeyShape.GUID_PARTITIONS, EntityShape.TYPICAL, 200_000);
        measureImport(
                harness,
                "a partition for each entity",
                singleEntityPartitionTable,
                exportTable(harness, singleEntityPartitionTable),
                BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        singleEntityPartitionTable =
                harness.service.generateTable("Singles", KeyShape.GUID_PARTITIONS, EntityShape.TYPICAL, 1_000_000);
        measureImport(
                harness,
                "a partition for each entity",
                singleEntityPartitionTable,
                exportTable(harness, singleEntityPartitionTable),
                BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        harness.limitPageSizeFor(EntityShape.NEAR_ONE_MIB);
        SimulatedTable largeEntityTable =
                harness.service.generateTable("Large", KeyShape.DATES, EntityShape.NEAR_ONE_MIB, 1500);
        measureImport(
                harness,
                "entities near 1 MiB",
                largeEntityTable,
                exportTable(harness, largeEntityTable),
                BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
    }

    private static Path exportTable(BenchmarkHarness harness, SimulatedTable table) {
        harness.service.getBehaviour().accountRateLimit(0);
        return harness.runTablehaul("export", table.getName(), "--to", "out", BenchmarkHarness.UNLIMITED_RATE_OPTIONS)
                .getSnapshotPath();
    }

    private static Path writeShuffledFile(BenchmarkHarness harness, SimulatedTable table) {
        List<String> lines = table.stream()
                .map(entity -> new String(
                        EntityJson.serializeBodies(EntityBlock.of(List.of(entity)))
                                .get(0),
                        UTF_8))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(lines, new Random(1));
        try {
            return Files.write(harness.workingDirectory.resolve("shuffled.jsonl"), lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void measureImport(
            BenchmarkHarness harness, String label, SimulatedTable sourceTable, Path inputPath, List<String> options) {
        harness.service.getBehaviour().accountRateLimit(ACCOUNT_RATE_LIMIT);
        BenchmarkHarness.Measurement measurement =
                harness.measureLoad(sourceTable, "import", inputPath, "--table", BenchmarkHarness.SINK_TABLE, options);
        long rate = measurement.computeRate(sourceTable.size());
        Statistics statistics = harness.service.getStatistics();
        BenchmarkHarness.printRow(
                label,
                options.isEmpty() ? "defaults" : "unlimited",
                sourceTable.size(),
                measurement.seconds(),
                rate,
                100.0 * rate / ACCOUNT_RATE_LIMIT,
                100.0 * statistics.getThrottledCount() / statistics.getRequestCount(),
                measurement.cpuSeconds(),
                measurement.peakMegabytes());
    }

    /**
     * Compares the CPU time of a copy with that of {@link SdkCopy}, with no latency and no rate limit. Prints the
     * median round.
     */
    static void compareWithSdk(BenchmarkHarness harness) {
        BenchmarkHarness.printHeader("Entities", "SDK, serial", "tablehaul", "Times less CPU");
        for (int entityCount : List.of(500_000, 2_000_000)) {
            SimulatedTable table = harness.service.generateTable(
                    "Size" + entityCount, KeyShape.PARTITIONS_OF_40, EntityShape.TYPICAL, entityCount);
            RoundResult medianResult = Stream.generate(() -> measureBothCopies(harness, table))
                    .limit(ROUND_COUNT)
                    .sorted(Comparator.comparingDouble(RoundResult::getCpuRatio))
                    .toList()
                    .get(ROUND_COUNT / 2);
            BenchmarkHarness.printRow(
                    entityCount,
                    medianResult.sdkMeasurement.formatSummary(),
                    medianResult.tablehaulMeasurement.formatSummary(),
                    medianResult.getCpuRatio());
        }
    }

    private static RoundResult measureBothCopies(BenchmarkHarness harness, SimulatedTable table) {
        return new RoundResult(
                harness.runAndVerifyLoad(
                        table, () -> harness.runJava(SdkCopy.class, table.getName(), BenchmarkHarness.SINK_TABLE)),
                harness.measureLoad(
                        table,
                        "copy",
                        table.getName(),
                        BenchmarkHarness.SINK_TABLE,
                        BenchmarkHarness.UNLIMITED_RATE_OPTIONS));
    }

    private record RoundResult(
            BenchmarkHarness.Measurement sdkMeasurement, BenchmarkHarness.Measurement tablehaulMeasurement) {
        double getCpuRatio() {
            return sdkMeasurement.cpuSeconds() / tablehaulMeasurement.cpuSeconds();
        }
    }
}
