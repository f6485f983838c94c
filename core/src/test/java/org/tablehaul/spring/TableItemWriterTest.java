package org.tablehaul.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.batch.infrastructure.item.Chunk;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.tablehaul.base.Failure;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.Fault;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.sim.SimulatedService;
import org.tablehaul.write.OnConflict;

class TableItemWriterTest {
    @AutoClose
    private final SimulatedService service = SimulatedService.start();

    private TableItemWriterBuilder createBuilder() {
        return new TableItemWriterBuilder()
                .connectionString(service.getConnectionString())
                .table("Orders")
                .requestTimeout(Duration.ofSeconds(1));
    }

    private static Entity createOrder(String rowKey, int total) {
        return Entity.of("p", rowKey).with("Total", total);
    }

    private static void writeChunks(TableItemWriterBuilder builder, List<List<Entity>> chunks) {
        TableItemWriter writer = builder.build();
        writer.open(new ExecutionContext());
        try {
            chunks.forEach(chunk -> writer.write(new Chunk<>(chunk)));
        } finally {
            writer.close();
        }
    }

    @Test
    void inDoubtWritesAndRepeatedChunksStoreEachEntityOnce() {
        List<Entity> sourceEntities = service.generateTable(
                        "Source", KeyShape.PARTITIONS_OF_40, EntityShape.TYPICAL, 2000)
                .listEntities();
        service.getFaults()
                .injectAtRate(0.1, Fault.APPLIED_THEN_DROPPED)
                .injectAtRate(0.1, Fault.APPLIED_LATE)
                .injectAtRate(0.05, Fault.INTERNAL_ERROR);

        writeChunks(createBuilder(), List.of(sourceEntities.subList(0, 1200), sourceEntities.subList(700, 2000)));

        assertThat(service.getStatistics().getFaultCount()).isPositive();
        assertThat(service.getOrCreateTable("Orders").listEntities()).isEqualTo(sourceEntities);
    }

    @Test
    void aDelayedReplaceNeverOverwritesANewerWriteOfTheSameKey() {
        service.getFaults()
                .injectNext(
                        1, Fault.APPLIED_LATE, request -> request.getBodyText().contains("Total"))
                .setLateWriteDelay(Duration.ofMillis(500));

        writeChunks(
                createBuilder().onConflict(OnConflict.REPLACE),
                List.of(List.of(createOrder("r", 1)), List.of(createOrder("r", 2), createOrder("r", 3))));
        service.getFaults().applyLateWrites();

        assertThat(service.getStatistics().getFaultCount()).isEqualTo(1);
        assertThat(service.getOrCreateTable("Orders").listEntities()).containsExactly(createOrder("r", 3));
    }

    @Test
    void aRejectedEntityFailsItsChunkUnlessAHandlerIsSet() {
        service.getOrCreateTable("Orders").put(createOrder("taken", 1));
        List<List<Entity>> chunks =
                List.of(List.of(createOrder("taken", 2), createOrder("a/b", 3), createOrder("free", 4)));
        assertThatThrownBy(() -> writeChunks(createBuilder(), chunks))
                .isInstanceOf(RejectedEntityException.class)
                .hasMessageContainingAll("'taken'", "Total differs");

        List<String> rejectedRowKeys = new ArrayList<>();
        writeChunks(createBuilder().onRejected((entity, reason) -> rejectedRowKeys.add(entity.rowKey())), chunks);

        assertThat(rejectedRowKeys).containsExactly("taken", "a/b");
        assertThat(service.getOrCreateTable("Orders").listEntities())
                .containsExactly(createOrder("free", 4), createOrder("taken", 1));
    }

    @Test
    void aFailedWriteCannotBeSkippedButCanBeRetried() {
        ExecutionContext context = new ExecutionContext();
        TableItemWriter writer = createBuilder().retryFor(Duration.ZERO).build();
        writer.open(context);
        service.getFaults().setOutage(true);
        assertThatThrownBy(() -> writer.write(Chunk.of(createOrder("r", 1))))
                .isInstanceOf(Failure.class)
                .isNotInstanceOf(RejectedEntityException.class);
        service.getFaults().clear();
        assertThatThrownBy(() -> writer.update(context)).hasMessageContaining("Skip only RejectedEntityException");

        writer.write(Chunk.of(createOrder("r", 1)));
        writer.update(context);
        writer.close();

        assertThat(service.getOrCreateTable("Orders").listEntities()).containsExactly(createOrder("r", 1));
    }

    @Test
    void aRestartIsRejectedIfTheTableIsDeletedOrDifferent() {
        ExecutionContext context = new ExecutionContext();
        TableItemWriter writer = createBuilder().build();
        writer.open(context);
        writer.write(Chunk.of(createOrder("r", 1)));
        writer.update(context);
        writer.open(context);
        service.getOrCreateTable("Other").put(createOrder("r", 1));
        service.dropTable("Orders");

        assertThatThrownBy(() -> createBuilder().table("Other").build().open(context))
                .hasMessageContaining("new job instance");
        assertThatThrownBy(() -> writer.open(context)).hasMessageContaining("new job instance");
        writer.close();
    }

    @Test
    void aPropertyThatTheServiceWouldDropIsRejected() {
        Entity entityWithTimestamp = new Entity(new EntityKey("p", "r"), Map.of("Timestamp", Value.of("noon")));

        assertThatThrownBy(() -> writeChunks(createBuilder(), List.of(List.of(entityWithTimestamp))))
                .isInstanceOf(RejectedEntityException.class);
        assertThatThrownBy(() -> createOrder("r", 1).with("odata.etag", "x")).hasMessageContaining("reserves");
        assertThat(createOrder("r", 1).withKey("p", "s")).isEqualTo(createOrder("s", 1));
    }
}
