package org.tablehaul.bench;

import static org.assertj.core.api.Assertions.assertThat;

import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.snapshot.Changes;
import org.tablehaul.testing.Snapshots;

/**
 * Measures verify --live and export --changes relative to a full export, on ten million entities of which 1% change.
 */
final class CompareBenchmarks {
    private static final int ENTITY_COUNT = Integer.getInteger("entities", 10_000_000);

    private CompareBenchmarks() {}

    static void runBenchmarks(BenchmarkHarness harness) {
        SimulatedTable table =
                harness.service.generateTable("Orders", KeyShape.PARTITIONS_OF_40, EntityShape.TYPICAL, ENTITY_COUNT);
        BenchmarkHarness.printHeader("Command", "Seconds", "CPU s", "Times the export's CPU", "Peak MB");
        BenchmarkHarness.Measurement exportMeasurement =
                harness.runTablehaul("export", "Orders", "--to", "out", BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        printResult("export", exportMeasurement, exportMeasurement);
        // The exit code is 0 only if the snapshot contains every entity of the table.
        printResult(
                "verify --live",
                harness.runTablehaul(
                        "verify",
                        exportMeasurement.getSnapshotPath(),
                        "--live",
                        BenchmarkHarness.UNLIMITED_RATE_OPTIONS),
                exportMeasurement);

        table.applyRandomChanges(1, ENTITY_COUNT / 200, ENTITY_COUNT / 400, ENTITY_COUNT / 400);
        BenchmarkHarness.Measurement changesMeasurement = harness.runTablehaul(
                "export", "Orders", "--to", "out", "--changes", BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        assertThat(Snapshots.readManifest(changesMeasurement.getSnapshotPath()).changes())
                .extracting(Changes::updated, Changes::inserted, Changes::deleted)
                .containsExactly(ENTITY_COUNT / 200L, ENTITY_COUNT / 400L, ENTITY_COUNT / 400L);
        printResult("export --changes", changesMeasurement, exportMeasurement);
    }

    private static void printResult(
            String command, BenchmarkHarness.Measurement measurement, BenchmarkHarness.Measurement exportMeasurement) {
        BenchmarkHarness.printRow(
                command,
                measurement.seconds(),
                measurement.cpuSeconds(),
                measurement.cpuSeconds() / exportMeasurement.cpuSeconds(),
                measurement.peakMegabytes());
    }
}
