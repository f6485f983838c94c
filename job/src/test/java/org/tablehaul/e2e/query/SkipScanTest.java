package org.tablehaul.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.azurite.Azurite;
import org.tablehaul.azurite.SdkTableClient;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.Behaviour;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.testing.Snapshots;

/** Skip scans, which apply to a filter that bounds RowKey in every partition. */
class SkipScanTest extends CommandTest {
    private static final String ROW_KEY_FILTER = "RowKey ge '0100' and RowKey lt '0110'";

    private SimulatedTable createPartitions(int partitionCount, IntUnaryOperator partitionSizeFunction) {
        SimulatedTable table = service.getOrCreateTable("Orders");
        for (int partitionIndex = 0; partitionIndex < partitionCount; partitionIndex++) {
            for (int rowIndex = 0; rowIndex < partitionSizeFunction.applyAsInt(partitionIndex); rowIndex++) {
                table.put(Entity.of(
                        partitionIndex == 0 ? "" : "d'" + partitionIndex,
                        String.format(
                                Locale.ROOT,
                                "%04d",
                                100 + rowIndex - partitionSizeFunction.applyAsInt(partitionIndex) / 2)));
            }
        }
        return table;
    }

    private void assertSnapshotContainsRowKeyRange(SimulatedTable table) {
        assertThat(Snapshots.readEntities(getOrdersSnapshot()))
                .isNotEmpty()
                .isEqualTo(table.stream()
                        .filter(entity -> entity.rowKey().matches("010\\d"))
                        .toList());
    }

    @Test
    void largePartitionsAreNotScanned() {
        SimulatedTable table = service.generateTable("Orders", KeyShape.TIME_SERIES, EntityShape.NARROW, 500_000);
        String rowKeyBound = KeyShape.TIME_SERIES.getKeyAt(100, 500_000).rowKey();

        runOrdersExport("--filter", "RowKey lt '" + rowKeyBound + "'").assertExitCode(0);

        assertThat(Snapshots.readEntities(getOrdersSnapshot()))
                .isNotEmpty()
                .isEqualTo(table.stream()
                        .filter(entity -> entity.rowKey().compareTo(rowKeyBound) < 0)
                        .toList());
        assertThat(service.getStatistics().getScannedCount()).isLessThan(15_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 40})
    void smallPartitionsAreScanned(int partitionSize) {
        SimulatedTable table = createPartitions(20_000 / partitionSize, partitionIndex -> partitionSize);

        runOrdersExport("--filter", ROW_KEY_FILTER, "--max-rate", "unlimited").assertExitCode(0);

        assertSnapshotContainsRowKeyRange(table);
        assertThat(service.getStatistics().getRequestCount()).isLessThan(200);
    }

    @ParameterizedTest
    @EnumSource(Behaviour.Order.class)
    void noEntityIsLostOrDuplicatedAcrossRestartsWithAnyOrderOrPaging(Behaviour.Order order) {
        SimulatedTable table = createPartitions(90, partitionIndex -> partitionIndex % 30 < 25 ? 200 : 2);
        service.getBehaviour()
                .seed(1)
                .order(order)
                .shortPages(0.3)
                .emptyPages(0.2)
                .tokensWithoutRowKey(true);
        Random random = new Random(1);
        int outageCount = -1;
        for (int exitCode = 75; exitCode == 75; outageCount++) {
            injectOutageAfter(10 + random.nextInt(40));
            exitCode = runOrdersExport(
                            "--filter",
                            ROW_KEY_FILTER,
                            "--page-size",
                            7,
                            "--retry-for",
                            "0s",
                            "--max-rate",
                            "unlimited",
                            "--concurrency",
                            3)
                    .exitCode();
            service.getFaults().clear();
        }

        assertSnapshotContainsRowKeyRange(table);
        assertThat(outageCount).isPositive();
    }

    @Test
    void aSkipScanOnAzuriteReturnsTheMatchingEntities() {
        SimulatedTable table = createPartitions(4, partitionIndex -> 200);
        String tableName = Azurite.createUniqueName("Hops");
        new SdkTableClient(Azurite.getSharedInstance().getConnectionString())
                .writeEntities(tableName, table.listEntities());
        cli.setVariable(
                "AZURE_STORAGE_CONNECTION_STRING", Azurite.getSharedInstance().getConnectionString());

        assertThat(cli.run("cat", tableName, "--filter", ROW_KEY_FILTER)
                        .assertExitCode(0)
                        .out())
                .hasLineCount(40);
    }
}
