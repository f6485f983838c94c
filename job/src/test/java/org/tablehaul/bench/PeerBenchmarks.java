package org.tablehaul.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.testing.DuckDb;
import org.tablehaul.testing.Snapshots;

/** Compares tablehaul with {@link SdkExport}, each in a separate process with its default JVM options. */
final class PeerBenchmarks {
    private static final int ENTITY_COUNT = 2_000_000;
    /**
     * The serial SDK export's rate is independent of the entity count, and two million entities would take five
     * minutes.
     */
    private static final int SERIAL_ENTITY_COUNT = 200_000;

    private static final int RANGE_COUNT = 32;
    private static final int SMALL_ROUND_COUNT = 5;
    private static final int LARGE_ROUND_COUNT = 3;
    private static final KeyShape KEY_SHAPE = KeyShape.PARTITIONS_OF_40;

    private final BenchmarkHarness harness;
    private int sdkRunCount;

    private record Result(BenchmarkHarness.Measurement measurement, long entityCount, long byteCount) {}

    private PeerBenchmarks(BenchmarkHarness harness) {
        this.harness = harness;
    }

    static void runBenchmarks(BenchmarkHarness harness) {
        new PeerBenchmarks(harness).compareExports();
    }

    private void compareExports() {
        SimulatedTable smallTable = harness.service.generateTable("Small", KEY_SHAPE, EntityShape.TYPICAL, 1000);
        SimulatedTable mediumTable =
                harness.service.generateTable("Medium", KEY_SHAPE, EntityShape.TYPICAL, SERIAL_ENTITY_COUNT);
        SimulatedTable largeTable =
                harness.service.generateTable("Large", KEY_SHAPE, EntityShape.TYPICAL, ENTITY_COUNT);
        BenchmarkHarness.printHeader(
                "Service", "Program", "Entities", "Seconds", "Entities/s", "CPU s", "Peak MB", "Bytes an entity");
        measureAlternately(
                "no latency", LARGE_ROUND_COUNT, () -> measureSdk(largeTable, 1), () -> measureTablehaul(largeTable));
        harness.service.getBehaviour().realisticLatency();
        printResult("120 ms a page", "SDK, serial", measureSdk(mediumTable, 1));
        printResult("120 ms a page", "SDK, 32 perfect ranges", measureSdk(largeTable, RANGE_COUNT));
        printResult("120 ms a page", "tablehaul", measureTablehaul(largeTable));
        measureAlternately(
                "120 ms a page",
                SMALL_ROUND_COUNT,
                () -> measureSdk(smallTable, 1),
                () -> measureTablehaul(smallTable));
    }

    /**
     * Alternates the two programs, so that variation in machine load affects both, and prints the median run of each.
     */
    private static void measureAlternately(
            String serviceLabel, int roundCount, Supplier<Result> sdkBenchmark, Supplier<Result> tablehaulBenchmark) {
        List<Result> sdkResults = new ArrayList<>();
        List<Result> tablehaulResults = new ArrayList<>();
        for (int round = 0; round < roundCount; round++) {
            sdkResults.add(sdkBenchmark.get());
            tablehaulResults.add(tablehaulBenchmark.get());
        }
        printResult(serviceLabel, "SDK, serial", getMedian(sdkResults));
        printResult(serviceLabel, "tablehaul", getMedian(tablehaulResults));
    }

    private static Result getMedian(List<Result> results) {
        return results.stream()
                .sorted(Comparator.comparing(result -> result.measurement.cpuSeconds()))
                .toList()
                .get(results.size() / 2);
    }

    private Result measureTablehaul(SimulatedTable table) {
        BenchmarkHarness.Measurement measurement =
                harness.measureExport(table, BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        return new Result(
                measurement,
                table.size(),
                Snapshots.readManifest(measurement.getSnapshotPath()).getByteCount());
    }

    private Result measureSdk(SimulatedTable table, int rangeCount) {
        long entityCount = table.size();
        Path directory = harness.workingDirectory.resolve("sdk" + sdkRunCount++);
        List<String> splitKeys = IntStream.range(1, rangeCount)
                .mapToObj(rangeIndex -> KEY_SHAPE
                        .getKeyAt(entityCount * rangeIndex / rangeCount, entityCount)
                        .partitionKey())
                .toList();
        BenchmarkHarness.Measurement measurement =
                harness.runJava(SdkExport.class, table.getName(), directory, splitKeys);
        assertThat(DuckDb.queryFirstColumn("SELECT count(*) || '/' || count(DISTINCT (PartitionKey, RowKey)) FROM "
                        + DuckDb.quotePath(directory.resolve("*.parquet"))))
                .containsExactly(entityCount + "/" + entityCount);
        return new Result(
                measurement,
                entityCount,
                Snapshots.listFilesRecursively(directory).stream()
                        .mapToLong(file -> file.toFile().length())
                        .sum());
    }

    private static void printResult(String serviceLabel, String programLabel, Result result) {
        BenchmarkHarness.Measurement measurement = result.measurement;
        BenchmarkHarness.printRow(
                serviceLabel,
                programLabel,
                result.entityCount,
                measurement.seconds(),
                measurement.computeRate(result.entityCount),
                measurement.cpuSeconds(),
                measurement.peakMegabytes(),
                (double) result.byteCount / result.entityCount);
    }
}
