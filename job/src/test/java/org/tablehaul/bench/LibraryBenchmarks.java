package org.tablehaul.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.data.tables.TableClientBuilder;
import com.azure.data.tables.models.TableEntity;
import java.util.List;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.spring.TableItemReaderBuilder;

/** Compares the library's reader with the SDK's iterator. Each counts the entities in a JVM with default options. */
final class LibraryBenchmarks {
    private static final String CONNECTION_VARIABLE = "AZURE_STORAGE_CONNECTION_STRING";
    private static final int CHUNK_SIZE = 1000;

    private LibraryBenchmarks() {}

    static void runBenchmarks(BenchmarkHarness harness) {
        BenchmarkHarness.printHeader("Table", "SDK's iterator", "TableItemReader", "Times less CPU");
        compareReaders(harness, EntityShape.TYPICAL, 1000);
        compareReaders(harness, EntityShape.TYPICAL, 1_000_000);
        compareReaders(harness, EntityShape.NARROW, 1_000_000);
        compareReaders(harness, EntityShape.WIDE, 50_000);
        compareReaders(harness, EntityShape.SPARSE, 500_000);
    }

    private static void compareReaders(BenchmarkHarness harness, EntityShape shape, int entityCount) {
        harness.service.generateTable("Orders", KeyShape.PARTITIONS_OF_40, shape, entityCount);
        BenchmarkHarness.Measurement sdkMeasurement = harness.runJava(SdkCount.class, "Orders");
        BenchmarkHarness.Measurement readerMeasurement = harness.runJava(ReaderCount.class, "Orders");
        assertThat(List.of(sdkMeasurement, readerMeasurement))
                .allSatisfy(measurement ->
                        assertThat(measurement.result().out().lines()).endsWith("" + entityCount));
        BenchmarkHarness.printRow(
                CommandBenchmarks.formatLabel(shape, entityCount),
                sdkMeasurement.formatSummary(),
                readerMeasurement.formatSummary(),
                sdkMeasurement.cpuSeconds() / readerMeasurement.cpuSeconds());
        harness.service.dropTable("Orders");
    }

    public static final class SdkCount {
        private SdkCount() {}

        public static void main(String[] arguments) {
            long entityCount = 0;
            for (TableEntity entity : new TableClientBuilder()
                    .connectionString(System.getenv(CONNECTION_VARIABLE))
                    .tableName(arguments[0])
                    .buildClient()
                    .listEntities()) {
                entityCount += entity.getProperties().isEmpty() ? 0 : 1;
            }
            System.out.println(entityCount);
            System.exit(0);
        }
    }

    public static final class ReaderCount {
        private ReaderCount() {}

        public static void main(String[] arguments) throws Exception {
            var reader = new TableItemReaderBuilder()
                    .name("count")
                    .connectionString(System.getenv(CONNECTION_VARIABLE))
                    .table(arguments[0])
                    .unlimitedRate()
                    .build();
            ExecutionContext context = new ExecutionContext();
            reader.open(context);
            long entityCount = 0;
            for (Entity entity = reader.read(); entity != null; entity = reader.read()) {
                entityCount += entity.properties().isEmpty() ? 0 : 1;
                if (entityCount % CHUNK_SIZE == 0) {
                    reader.update(context);
                }
            }
            reader.close();
            System.out.println(entityCount);
        }
    }
}
