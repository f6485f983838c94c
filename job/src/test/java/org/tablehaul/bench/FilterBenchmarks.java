package org.tablehaul.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.testing.Snapshots;

/**
 * Compares a full export with filtered exports, with no rate limit. The service takes 20 ms per request, 0.22 ms per
 * returned entity and 0.1 ms per skipped entity.
 */
final class FilterBenchmarks {
    private static final List<KeyShape> KEY_SHAPES =
            List.of(KeyShape.PARTITIONS_OF_40, KeyShape.SKEWED_TENANTS, KeyShape.NON_LATIN, KeyShape.ONE_PARTITION);
    private static final int ENTITY_COUNT = 1_000_000;
    private static final int SCALE_FACTOR = 4;
    private static final int CONCURRENCY = 16;
    private static final List<Object> OPTIONS =
            List.of(BenchmarkHarness.UNLIMITED_RATE_OPTIONS, "--concurrency", CONCURRENCY);
    private static final Value SELECTED_LOT = Value.ofInt32(7);
    private static final double IDEAL_FULL_SECONDS = 0.240 * (ENTITY_COUNT / 1000) / CONCURRENCY;
    private static final double IDEAL_FILTERED_SECONDS = 0.0001 * ENTITY_COUNT / CONCURRENCY;

    private FilterBenchmarks() {}

    static void runBenchmarks(BenchmarkHarness harness) {
        BenchmarkHarness.printHeader("Keys", "Matches", "Seconds", "Times perfect", "Seconds lost", "Requests");
        KEY_SHAPES.forEach(keyShape -> compareFilters(harness, keyShape));
        KEY_SHAPES.forEach(keyShape -> measureLargerTable(harness, keyShape));
    }

    /** Uses a larger table, to show how much of the overhead is independent of the entity count. */
    private static void measureLargerTable(BenchmarkHarness harness, KeyShape keyShape) {
        SimulatedTable table = harness.service.generateTable(
                "Larger" + keyShape.name().replace("_", ""), keyShape, EntityShape.NARROW, SCALE_FACTOR * ENTITY_COUNT);
        BenchmarkHarness.Measurement measurement = measureFilteredExport(harness, table, "Lot lt 0", List.of());
        printResult(
                harness,
                keyShape,
                "none of " + SCALE_FACTOR + " million",
                measurement,
                SCALE_FACTOR * IDEAL_FILTERED_SECONDS);
    }

    private static void compareFilters(BenchmarkHarness harness, KeyShape keyShape) {
        harness.service.getBehaviour().latency(Duration.ofMillis(20), Duration.ofNanos(220_000));
        // Narrow entities make service latency the bottleneck, rather than the CPU that the service shares with the
        // export.
        SimulatedTable table = harness.service.generateTable(
                keyShape.name().replace("_", ""), keyShape, EntityShape.NARROW, ENTITY_COUNT);
        printResult(harness, keyShape, "all", harness.measureExport(table, OPTIONS), IDEAL_FULL_SECONDS);

        List<Entity> selectedEntities = table.stream()
                .filter(entity -> SELECTED_LOT.equals(entity.properties().get("Lot")))
                .toList();
        assertThat(selectedEntities).hasSize(ENTITY_COUNT / 1000);
        printResult(
                harness,
                keyShape,
                "0.1%",
                measureFilteredExport(harness, table, EntityShape.SELECTIVE_FILTER, selectedEntities),
                IDEAL_FILTERED_SECONDS);
        printResult(
                harness,
                keyShape,
                "none",
                measureFilteredExport(harness, table, "Lot lt 0", List.of()),
                IDEAL_FILTERED_SECONDS);
    }

    private static BenchmarkHarness.Measurement measureFilteredExport(
            BenchmarkHarness harness, SimulatedTable table, String filter, List<Entity> expected) {
        BenchmarkHarness.Measurement measurement =
                harness.runTablehaul("export", table.getName(), "--to", "out", "--filter", filter, OPTIONS);
        assertThat(Snapshots.readEntities(measurement.getSnapshotPath())).isEqualTo(expected);
        return measurement;
    }

    private static void printResult(
            BenchmarkHarness harness,
            KeyShape keyShape,
            String matchLabel,
            BenchmarkHarness.Measurement measurement,
            double idealSeconds) {
        BenchmarkHarness.printRow(
                ExportBenchmarks.formatLabel(keyShape),
                matchLabel,
                measurement.seconds(),
                measurement.seconds() / idealSeconds,
                measurement.seconds() - idealSeconds,
                harness.service.getStatistics().getRequestCount());
    }
}
