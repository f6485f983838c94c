package org.tablehaul.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.sim.Statistics;
import org.tablehaul.testing.Snapshots;

/** Measures export throughput by account rate limit, key distribution and table count. */
final class ExportBenchmarks {
    private static final int ACCOUNT_RATE_LIMIT = 20_000;
    private static final int ENTITY_COUNT = 1_000_000;

    private ExportBenchmarks() {}

    /** Exports from an account that is limited to 20,000 entities per second, with 120 ms latency per page. */
    static void benchmarkRateLimit(BenchmarkHarness harness) {
        SimulatedTable table =
                harness.service.generateTable("Orders", KeyShape.SKEWED_TENANTS, EntityShape.TYPICAL, ENTITY_COUNT);
        harness.service.getBehaviour().realisticLatency();
        BenchmarkHarness.printHeader("Options", "Seconds", "Entities/s", "Of the cap, %", "Requests", "Throttled");
        for (List<String> options : List.of(BenchmarkHarness.UNLIMITED_RATE_OPTIONS, List.<String>of())) {
            harness.service.getBehaviour().accountRateLimit(ACCOUNT_RATE_LIMIT);
            printRateLimitResult(
                    harness,
                    options.isEmpty() ? "defaults" : String.join(" ", options),
                    harness.measureExport(table, options));
        }
        harness.service.getBehaviour().accountRateLimit(ACCOUNT_RATE_LIMIT);
        BenchmarkHarness.Measurement filteredMeasurement =
                harness.runTablehaul("export", "Orders", "--to", "out", "--filter", EntityShape.SELECTIVE_FILTER);
        assertThat(Snapshots.readEntities(filteredMeasurement.getSnapshotPath()))
                .doesNotHaveDuplicates()
                .hasSize(ENTITY_COUNT / 1000);
        printRateLimitResult(harness, "defaults, 0.1% filter", filteredMeasurement);
    }

    private static void printRateLimitResult(
            BenchmarkHarness harness, String label, BenchmarkHarness.Measurement measurement) {
        Statistics statistics = harness.service.getStatistics();
        BenchmarkHarness.printRow(
                label,
                measurement.seconds(),
                measurement.computeRate(ENTITY_COUNT),
                100.0 * measurement.computeRate(ENTITY_COUNT) / ACCOUNT_RATE_LIMIT,
                statistics.getRequestCount(),
                statistics.getThrottledCount());
    }

    /** Exports with no rate limit and 240 ms per page, so 16 equal ranges would read a million entities in 15 s. */
    static void benchmarkKeyShapes(BenchmarkHarness harness) {
        int concurrency = 16;
        double idealSeconds = 0.240 * (ENTITY_COUNT / 1000) / concurrency;
        harness.service.getBehaviour().latency(Duration.ofMillis(20), Duration.ofNanos(220_000));
        BenchmarkHarness.printHeader("Keys", "Seconds", "Times perfect", "Requests", "Most in flight");
        for (KeyShape keyShape : KeyShape.values()) {
            SimulatedTable table = harness.service.generateTable(
                    keyShape.name().replace("_", ""), keyShape, EntityShape.TYPICAL, ENTITY_COUNT);
            BenchmarkHarness.Measurement measurement =
                    harness.measureExport(table, BenchmarkHarness.UNLIMITED_RATE_OPTIONS, "--concurrency", concurrency);
            Statistics statistics = harness.service.getStatistics();
            BenchmarkHarness.printRow(
                    formatLabel(keyShape),
                    measurement.seconds(),
                    measurement.seconds() / idealSeconds,
                    statistics.getRequestCount(),
                    statistics.getMaxInFlight());
        }
    }

    /** Exports many small tables with a latency of 10 ms per request and 0.11 ms per entity. */
    static void benchmarkSmallTables(BenchmarkHarness harness) {
        int tableCount = 200;
        harness.service.getBehaviour().realisticLatency();
        BenchmarkHarness.printHeader("Tables", "Entities in each", "Seconds", "CPU s", "Peak MB");
        for (int entityCount : List.of(50, 500)) {
            String prefix = "Of" + entityCount + "x";
            List<SimulatedTable> smallTables = IntStream.range(0, tableCount)
                    .mapToObj(tableIndex -> harness.service.generateTable(
                            prefix + tableIndex, KeyShape.DATES, EntityShape.TYPICAL, entityCount))
                    .toList();
            BenchmarkHarness.Measurement measurement = harness.runTablehaul("export", prefix + "*", "--to", "out");
            smallTables.forEach(table -> Snapshots.assertContainsExactly(
                    Snapshots.getOnlySnapshot(
                            harness.workingDirectory.resolve("out").resolve(table.getName())),
                    table));
            BenchmarkHarness.printRow(
                    tableCount,
                    entityCount,
                    measurement.seconds(),
                    measurement.cpuSeconds(),
                    measurement.peakMegabytes());
        }
    }

    static String formatLabel(Enum<?> shape) {
        return shape.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
