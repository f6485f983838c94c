package org.tablehaul.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.data.tables.TableClient;
import com.azure.data.tables.models.ListEntitiesOptions;
import com.azure.data.tables.models.TableEntity;
import com.azure.data.tables.models.TableItem;
import com.azure.data.tables.models.TableTransactionAction;
import com.azure.data.tables.models.TableTransactionActionType;
import com.azure.data.tables.models.TableTransactionFailedException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tablehaul.azurite.Azurite;
import org.tablehaul.azurite.SdkTableClient;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;

/** Uses Microsoft's client as an independent check that the simulated service implements the protocol. */
class MicrosoftClientTest {
    @AutoClose
    private final SimulatedService service = SimulatedService.start();

    private final SdkTableClient sdkClient = new SdkTableClient(service.getConnectionString());
    private final TableClient ordersClient = sdkClient.getServiceClient().getTableClient("Orders");

    @ParameterizedTest
    @EnumSource(Behaviour.Order.class)
    void pagesThroughShortAndEmptyPages(Behaviour.Order order) {
        SimulatedTable table = service.generateTable("Orders", KeyShape.NON_LATIN, EntityShape.TYPICAL, 200);
        table.applyRandomChanges(1, 5, 7, 3);
        service.getBehaviour().order(order).shortPages(0.5).emptyPages(0.2);

        List<Entity> actualEntities = sdkClient.readEntities("Orders", new ListEntitiesOptions().setTop(30));

        assertThat(actualEntities).hasSize(204).containsExactlyInAnyOrderElementsOf(table.listEntities());
        assertThat(actualEntities.equals(table.listEntities())).isEqualTo(order == Behaviour.Order.SORTED);
        assertThat(service.getStatistics().getViolations()).isEmpty();
    }

    @Test
    void listsTablesAcrossPages() {
        List.of("gamma", "Beta", "alpha").forEach(sdkClient.getServiceClient()::createTable);
        service.getBehaviour().scanLimit(1).nextPagesEmpty(2);

        assertThat(sdkClient.getServiceClient().listTables().stream().map(TableItem::getName))
                .containsExactly("alpha", "Beta", "gamma");
    }

    @Test
    void seeksOnlyForKeyRangeFilters() {
        service.generateTable("Orders", KeyShape.LONG_PREFIXES, EntityShape.NARROW, 3000);
        EntityKey key = KeyShape.LONG_PREFIXES.getKeyAt(190, 3000);
        String partitionFilter = "PartitionKey eq '" + key.partitionKey() + "'";

        assertThat(countMatchedAndScanned(partitionFilter + " and RowKey gt '" + key.rowKey() + "'"))
                .containsExactly(9L, 9L);
        assertThat(countMatchedAndScanned(partitionFilter + " and (RowKey eq 'a' or RowKey eq 'b')"))
                .containsExactly(0L, 100L);
        assertThat(countMatchedAndScanned(EntityShape.SELECTIVE_FILTER)).containsExactly(3L, 3000L);
        assertThat(countMatchedAndScanned(partitionFilter + " or not (Lot ge 0)"))
                .containsExactly(100L, 3000L);
        assertThat(service.getStatistics().getFullScanCount()).isOne();
    }

    private List<Long> countMatchedAndScanned(String filter) {
        service.getStatistics().reset();
        long matchedCount = sdkClient
                .readEntities("Orders", new ListEntitiesOptions().setFilter(filter))
                .size();
        return List.of(matchedCount, service.getStatistics().getScannedCount());
    }

    @Test
    void writesEveryTypeAloneAndInBatches() {
        List<Entity> entities = service.generateTable(
                        "Source", KeyShape.PARTITIONS_OF_40, EntityShape.CHANGING_AT_THE_END, 81)
                .listEntities();
        Sink sink = service.createSink("Sink");

        sdkClient.writeEntities("Orders", entities);
        sdkClient.writeEntities("Sink", entities);

        assertThat(service.getOrCreateTable("Orders").listEntities()).isEqualTo(entities);
        assertThat(sink.getChecksum())
                .isEqualTo(service.getOrCreateTable("Source").computeChecksum());
        assertThat(service.getStatistics().getViolations()).isEmpty();
    }

    @Test
    void aFailedBatchChangesNothingAndNamesItsOperation() {
        service.getOrCreateTable("Orders").put(createEntity("b", "N", 1));
        List<TableTransactionAction> insertActions = Stream.of("a", "b", "c")
                .map(rowKey -> new TableTransactionAction(
                        TableTransactionActionType.CREATE, SdkTableClient.toSdkEntity(createEntity(rowKey, "N", 2))))
                .toList();

        assertThatThrownBy(() -> ordersClient.submitTransaction(insertActions))
                .isInstanceOfSatisfying(
                        TableTransactionFailedException.class,
                        failure -> assertThat(failure.getFailedTransactionActionIndex())
                                .isOne());
        assertThat(service.getOrCreateTable("Orders").listEntities()).containsExactly(createEntity("b", "N", 1));
    }

    @Test
    void conditionalWritesFollowTheEtag() {
        SimulatedTable table = service.getOrCreateTable("Orders").put(createEntity("a", "N", 1));
        TableEntity staleEntity = ordersClient.getEntity("p", "a");

        ordersClient.upsertEntity(SdkTableClient.toSdkEntity(createEntity("a", "M", 2)));

        assertThat(table.listEntities().get(0).properties()).containsOnlyKeys("N", "M");
        assertThatThrownBy(() -> ordersClient.createEntity(SdkTableClient.toSdkEntity(createEntity("a", "N", 3))))
                .hasMessageContaining("EntityAlreadyExists");
        assertThatThrownBy(() -> ordersClient.deleteEntityWithResponse(staleEntity, true, null, null))
                .hasMessageContaining("UpdateConditionNotSatisfied");
        ordersClient.deleteEntityWithResponse(ordersClient.getEntity("p", "a"), true, null, null);
        assertThat(table.size()).isZero();
    }

    @Test
    void checksCredentials() {
        service.getOrCreateTable("Orders").put(createEntity("a", "N", 1), createEntity("b", "N", 2));
        SdkTableClient restrictedClient = new SdkTableClient(
                service.getConnectionString(service.createTableSas("Orders", "r", Map.of("epk", "p", "erk", "a"))));
        SdkTableClient wrongKeyClient =
                new SdkTableClient(service.getConnectionString().replace(service.getAccountKey(), Azurite.KEY));

        assertThat(restrictedClient.readEntities("Orders")).containsExactly(createEntity("a", "N", 1));
        assertThatThrownBy(() -> restrictedClient
                        .getServiceClient()
                        .getTableClient("Orders")
                        .deleteEntity("p", "a"))
                .hasMessageContaining("AuthorizationPermissionMismatch");
        assertThatThrownBy(() -> wrongKeyClient.readEntities("Orders")).hasMessageContaining("AuthenticationFailed");
        service.setClockOffset(Duration.ofMinutes(20));
        assertThatThrownBy(() -> sdkClient.readEntities("Orders")).hasMessageContaining("AuthenticationFailed");
    }

    private static Entity createEntity(String rowKey, String name, int number) {
        return new Entity(new EntityKey("p", rowKey), Map.of(name, Value.ofInt32(number)));
    }
}
