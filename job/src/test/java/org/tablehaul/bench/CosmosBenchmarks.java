package org.tablehaul.bench;

import java.nio.file.Path;
import java.time.Duration;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.sim.Statistics;

/**
 * Measures the throughput of an import with default options into a Cosmos DB table of 400 RU/s, at 10 RU per entity.
 */
final class CosmosBenchmarks {
    private static final int REQUEST_UNITS = 400;
    private static final int UNITS_PER_ENTITY = 10;

    private CosmosBenchmarks() {}

    static void runBenchmarks(BenchmarkHarness harness) {
        harness.service.getBehaviour().cosmos().writeLatency(Duration.ofMillis(25), Duration.ZERO);
        harness.cli.setVariable(
                "AZURE_STORAGE_CONNECTION_STRING", harness.service.getConnectionString() + ";Api=Cosmos");
        BenchmarkHarness.printHeader(
                "Input", "Entities", "Seconds", "Of the table's rate, %", "Requests", "Throttled, %");
        measureImport(harness, "partitions of 40", "Forty", KeyShape.PARTITIONS_OF_40);
        measureImport(harness, "a partition for each entity", "Single", KeyShape.GUID_PARTITIONS);
    }

    private static void measureImport(BenchmarkHarness harness, String label, String tableName, KeyShape keyShape) {
        SimulatedTable sourceTable = harness.service.generateTable(tableName, keyShape, EntityShape.TYPICAL, 2400);
        harness.service.getBehaviour().requestUnits(0);
        Path snapshotPath =
                harness.runTablehaul("export", tableName, "--to", "out").getSnapshotPath();
        harness.service.getBehaviour().requestUnits(REQUEST_UNITS);
        BenchmarkHarness.Measurement measurement =
                harness.measureLoad(sourceTable, "import", snapshotPath, "--table", BenchmarkHarness.SINK_TABLE);
        Statistics statistics = harness.service.getStatistics();
        BenchmarkHarness.printRow(
                label,
                sourceTable.size(),
                measurement.seconds(),
                100.0 * sourceTable.size() * UNITS_PER_ENTITY / measurement.seconds() / REQUEST_UNITS,
                statistics.getRequestCount(),
                100.0 * statistics.getThrottledCount() / statistics.getRequestCount());
    }
}
