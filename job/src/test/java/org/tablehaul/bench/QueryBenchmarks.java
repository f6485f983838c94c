package org.tablehaul.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.storage.TestStorageLocations;
import org.tablehaul.testing.DuckDb;

/** Measures cat, describe, --sync and --delta on every entity shape, with no latency and no rate limit. */
final class QueryBenchmarks {
    private QueryBenchmarks() {}

    static void runBenchmarks(BenchmarkHarness harness) {
        TestStorageLocations.TestStorageLocation blobLocation = TestStorageLocations.createBlobLocation();
        blobLocation.configureCli(harness.cli);
        BenchmarkHarness.printHeader(
                "Table",
                "export",
                "cat of the table",
                "cat of a snapshot",
                "the same, to Parquet",
                "describe",
                "import --sync, 1% changed",
                "export --delta",
                "export --delta, on Blob",
                "cat, on Blob");
        measureQueries(harness, blobLocation.address(), EntityShape.TYPICAL, 1000);
        measureQueries(harness, blobLocation.address(), EntityShape.TYPICAL, 1_000_000);
        measureQueries(harness, blobLocation.address(), EntityShape.NARROW, 2_000_000);
        measureQueries(harness, blobLocation.address(), EntityShape.WIDE, 50_000);
        measureQueries(harness, blobLocation.address(), EntityShape.SPARSE, 500_000);
    }

    private static void measureQueries(
            BenchmarkHarness harness, String blobAddress, EntityShape shape, int entityCount) {
        String tableName = shape.name() + entityCount;
        var table = harness.service.generateTable(tableName, KeyShape.PARTITIONS_OF_40, shape, entityCount);
        BenchmarkHarness.Measurement exportMeasurement =
                harness.runTablehaul("export", tableName, "--to", "out", BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        Path snapshotPath = exportMeasurement.getSnapshotPath();
        BenchmarkHarness.Measurement catTableMeasurement =
                measureCat(harness, entityCount, "all.jsonl", tableName, BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        BenchmarkHarness.Measurement catSnapshotMeasurement =
                measureCat(harness, entityCount, "all.jsonl", snapshotPath);
        BenchmarkHarness.Measurement catParquetMeasurement =
                measureCat(harness, entityCount, "all.parquet", snapshotPath);
        BenchmarkHarness.Measurement describeMeasurement = harness.runTablehaul("describe", snapshotPath);
        assertThat(describeMeasurement.result().out()).contains(tableName);
        BenchmarkHarness.Measurement deltaMeasurement = measureDeltaExport(harness, tableName, "raw", "lake");
        assertThat(countRows(harness.workingDirectory.resolve("lake/" + tableName + "/*.parquet")))
                .isEqualTo(entityCount);
        BenchmarkHarness.Measurement blobDeltaMeasurement =
                measureDeltaExport(harness, tableName, blobAddress + "/raw", blobAddress + "/lake");
        BenchmarkHarness.Measurement blobCatMeasurement =
                measureCat(harness, entityCount, "all.jsonl", blobAddress + "/raw/" + tableName);

        table.applyRandomChanges(
                1, entityCount / 200, entityCount / 500, entityCount / 100 - entityCount / 200 - entityCount / 500);
        BenchmarkHarness.Measurement syncMeasurement = harness.runTablehaul(
                "import", snapshotPath, "--sync", "--yes", BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        assertThat(harness.service.getStatistics().getWrittenCount()
                        + harness.service.getStatistics().getDeletedCount())
                .isEqualTo(entityCount / 100);
        harness.service.dropTable(tableName);
        BenchmarkHarness.printRow(
                CommandBenchmarks.formatLabel(shape, entityCount),
                exportMeasurement.formatSummary(),
                catTableMeasurement.formatSummary(),
                catSnapshotMeasurement.formatSummary(),
                catParquetMeasurement.formatSummary(),
                describeMeasurement.formatSummary(),
                syncMeasurement.formatSummary(),
                deltaMeasurement.formatSummary(),
                blobDeltaMeasurement.formatSummary(),
                blobCatMeasurement.formatSummary());
    }

    private static BenchmarkHarness.Measurement measureCat(
            BenchmarkHarness harness, int entityCount, String fileName, Object... sourceArguments) {
        Path file = harness.workingDirectory.resolve(fileName);
        BenchmarkHarness.Measurement measurement =
                harness.runTablehaul("cat", List.of(sourceArguments), "--output", file);
        assertThat(countRows(file)).isEqualTo(entityCount);
        return measurement;
    }

    private static BenchmarkHarness.Measurement measureDeltaExport(
            BenchmarkHarness harness, String tableName, String backupLocation, String deltaLocation) {
        BenchmarkHarness.Measurement measurement = harness.runTablehaul(
                "export",
                tableName,
                "--to",
                backupLocation,
                "--delta",
                deltaLocation,
                BenchmarkHarness.UNLIMITED_RATE_OPTIONS);
        assertThat(measurement.result().getFirstTable().at("/delta/filesAdded").asInt())
                .isPositive();
        return measurement;
    }

    private static long countRows(Path fileGlob) {
        String source = fileGlob.toString().endsWith(".parquet")
                ? DuckDb.quotePath(fileGlob)
                : "read_ndjson_objects('" + fileGlob + "')";
        return (Long) DuckDb.queryFirstColumn("SELECT count(*) FROM " + source).get(0);
    }
}
