package org.tablehaul.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.storage.TestStorageLocations;
import org.tablehaul.testing.Snapshots;

/**
 * Measures every command and format on every entity shape, with no latency and no rate limit, so that they are
 * CPU-bound.
 */
final class CommandBenchmarks {
    private static final List<String> FORMATS = List.of("parquet", "csv", "jsonl");

    private CommandBenchmarks() {}

    /** Measures export and verify for each format. A second scan, which is also measured, verifies each snapshot. */
    static void benchmarkFormats(BenchmarkHarness harness) {
        BenchmarkHarness.printHeader("Table", "Format", "export", "verify", "verify --live");
        measureFormats(harness, EntityShape.TYPICAL, 1000);
        measureFormats(harness, EntityShape.TYPICAL, 2_000_000);
        measureFormats(harness, EntityShape.NARROW, 2_000_000);
        measureFormats(harness, EntityShape.WIDE, 50_000);
        measureFormats(harness, EntityShape.SPARSE, 500_000);
        measureFormats(harness, EntityShape.NEAR_ONE_MIB, 500);
        measureFormats(harness, EntityShape.CHANGING_AT_THE_END, 1_000_000);
    }

    private static void measureFormats(BenchmarkHarness harness, EntityShape shape, int entityCount) {
        harness.limitPageSizeFor(shape);
        harness.service.generateTable("Orders", KeyShape.PARTITIONS_OF_40, shape, entityCount);
        for (String format : FORMATS) {
            BenchmarkHarness.Measurement exportMeasurement = harness.runTablehaul(
                    "export",
                    "Orders",
                    "--to",
                    "out",
                    "--format",
                    format,
                    "--keep",
                    1,
                    BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
            BenchmarkHarness.printRow(
                    formatLabel(shape, entityCount),
                    format,
                    exportMeasurement.formatSummary(),
                    harness.runTablehaul("verify", exportMeasurement.getSnapshotPath())
                            .formatSummary(),
                    harness.runTablehaul(
                                    "verify",
                                    exportMeasurement.getSnapshotPath(),
                                    "--live",
                                    BenchmarkHarness.UNLIMITED_RATE_OPTIONS)
                            .formatSummary());
        }
        harness.service.dropTable("Orders");
    }

    static void benchmarkCommands(BenchmarkHarness harness) {
        var blobLocation = TestStorageLocations.createBlobLocation();
        blobLocation.configureCli(harness.cli);
        BenchmarkHarness.printHeader(
                "Entities",
                "export to Blob",
                "verify on Blob",
                "export, 0.1% filter",
                "export --changes",
                "import",
                "copy",
                "purge");
        for (int entityCount : List.of(1000, 1_000_000)) {
            String tableName = "Size" + entityCount;
            SimulatedTable table = harness.service.generateTable(
                    tableName, KeyShape.PARTITIONS_OF_40, EntityShape.TYPICAL, entityCount);
            BenchmarkHarness.Measurement blobExportMeasurement = harness.runTablehaul(
                    "export", tableName, "--to", blobLocation.address(), BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
            BenchmarkHarness.Measurement blobVerifyMeasurement = harness.runTablehaul(
                    "verify",
                    blobExportMeasurement
                            .result()
                            .getFirstTable()
                            .get("snapshot")
                            .asText());
            BenchmarkHarness.Measurement filteredMeasurement = harness.runTablehaul(
                    "export",
                    tableName,
                    "--to",
                    "out",
                    "--filter",
                    EntityShape.SELECTIVE_FILTER,
                    BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
            assertThat(Snapshots.readEntities(filteredMeasurement.getSnapshotPath()))
                    .hasSize(entityCount / 1000);
            Path fullSnapshotPath = harness.runTablehaul(
                            "export", tableName, "--to", "out", BenchmarkHarness.UNLIMITED_RATE_OPTIONS)
                    .getSnapshotPath();
            BenchmarkHarness.Measurement changesMeasurement = measureEmptyChangeExport(harness, tableName, "out");
            BenchmarkHarness.Measurement importMeasurement = harness.measureLoad(
                    table,
                    "import",
                    fullSnapshotPath,
                    "--table",
                    BenchmarkHarness.SINK_TABLE,
                    BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
            BenchmarkHarness.Measurement copyMeasurement = harness.measureLoad(
                    table, "copy", tableName, BenchmarkHarness.SINK_TABLE, BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
            BenchmarkHarness.Measurement purgeMeasurement = measurePurge(harness, table, fullSnapshotPath);
            BenchmarkHarness.printRow(
                    entityCount,
                    blobExportMeasurement.formatSummary(),
                    blobVerifyMeasurement.formatSummary(),
                    filteredMeasurement.formatSummary(),
                    changesMeasurement.formatSummary(),
                    importMeasurement.formatSummary(),
                    copyMeasurement.formatSummary(),
                    purgeMeasurement.formatSummary());
        }
    }

    /** Measures import, copy, purge and the change export on the entity shapes that {@link #benchmarkCommands} omits. */
    static void benchmarkWrites(BenchmarkHarness harness) {
        BenchmarkHarness.printHeader(
                "Table", "import Parquet", "import CSV", "import JSON Lines", "export --changes", "copy", "purge");
        measureWrites(harness, EntityShape.NARROW, 1_000_000);
        measureWrites(harness, EntityShape.WIDE, 50_000);
        measureWrites(harness, EntityShape.SPARSE, 500_000);
        measureWrites(harness, EntityShape.NEAR_ONE_MIB, 500);
        measureWrites(harness, EntityShape.CHANGING_AT_THE_END, 500_000);
    }

    private static void measureWrites(BenchmarkHarness harness, EntityShape shape, int entityCount) {
        harness.limitPageSizeFor(shape);
        String tableName = shape.name().replace("_", "");
        SimulatedTable table = harness.service.generateTable(tableName, KeyShape.PARTITIONS_OF_40, shape, entityCount);
        List<Object> cells = new ArrayList<>(List.of(formatLabel(shape, entityCount)));
        Map<String, Path> snapshotPathsByFormat = new HashMap<>();
        for (String format : FORMATS) {
            Path snapshotPath = harness.runTablehaul(
                            "export",
                            tableName,
                            "--to",
                            format,
                            "--format",
                            format,
                            BenchmarkHarness.UNLIMITED_RATE_OPTIONS)
                    .getSnapshotPath();
            snapshotPathsByFormat.put(format, snapshotPath);
            cells.add(harness.measureLoad(
                            table,
                            "import",
                            snapshotPath,
                            "--table",
                            BenchmarkHarness.SINK_TABLE,
                            BenchmarkHarness.UNLIMITED_RATE_OPTIONS)
                    .formatSummary());
        }
        cells.add(measureEmptyChangeExport(harness, tableName, "parquet").formatSummary());
        cells.add(harness.measureLoad(
                        table, "copy", tableName, BenchmarkHarness.SINK_TABLE, BenchmarkHarness.UNLIMITED_RATE_OPTIONS)
                .formatSummary());
        cells.add(measurePurge(harness, table, snapshotPathsByFormat.get("parquet"))
                .formatSummary());
        BenchmarkHarness.printRow(cells.toArray());
    }

    private static BenchmarkHarness.Measurement measureEmptyChangeExport(
            BenchmarkHarness harness, String tableName, String location) {
        BenchmarkHarness.Measurement measurement = harness.runTablehaul(
                "export", tableName, "--to", location, "--changes", BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        assertThat(Snapshots.readManifest(measurement.getSnapshotPath()).rows()).isZero();
        return measurement;
    }

    private static BenchmarkHarness.Measurement measurePurge(
            BenchmarkHarness harness, SimulatedTable table, Path snapshotPath) {
        BenchmarkHarness.Measurement measurement =
                harness.runTablehaul("purge", snapshotPath, "--yes", BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        assertThat(table.size()).isZero();
        return measurement;
    }

    static String formatLabel(EntityShape shape, int entityCount) {
        return String.format(Locale.ROOT, "%,d %s", entityCount, ExportBenchmarks.formatLabel(shape));
    }
}
