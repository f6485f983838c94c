package org.tablehaul.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.batch.infrastructure.item.Chunk;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.Fault;
import org.tablehaul.sim.Request;
import org.tablehaul.sim.SimulatedService;
import org.tablehaul.testing.Await;

class MetricsTest {
    @AutoClose
    private final SimulatedService service = SimulatedService.start();

    private final MeterRegistry registry = new SimpleMeterRegistry();

    private <B extends TableBuilder<B>> B configureBuilder(B builder) {
        return builder.connectionString(service.getConnectionString())
                .table("Orders")
                .meterRegistry(registry);
    }

    private long getCount(String operation, String suffix) {
        return (long) registry.get("tablehaul.table." + suffix)
                .tags("operation", operation, "name", "orders", "account", service.getAccountName(), "table", "Orders")
                .counter()
                .count();
    }

    private static void readAllItems(TableItemReader<?> reader) {
        reader.open(new ExecutionContext());
        assertThat(Stream.generate(reader::read).takeWhile(Objects::nonNull)).isNotEmpty();
        reader.close();
    }

    @Test
    void readersWithEqualTagsAddToTheSameCounters() {
        IntStream.range(0, 30)
                .forEach(index -> service.getOrCreateTable("Orders").put(Entity.of("p", "r" + index)));
        service.getFaults().injectNext(2, Fault.BUSY).injectNext(1, Fault.INTERNAL_ERROR);
        List<Request> requests = service.logRequests();
        TableItemReaderBuilder builder = configureBuilder(new TableItemReaderBuilder())
                .name("orders")
                .singleQuery()
                .pageSize(7);

        readAllItems(builder.build());
        readAllItems(builder.buildPages());

        assertThat(getCount("read", "entities")).isEqualTo(60);
        assertThat(getCount("read", "requests")).isEqualTo(requests.size());
        assertThat(getCount("read", "retries")).isEqualTo(3);
        assertThat(getCount("read", "throttled")).isEqualTo(2);
    }

    @Test
    void writerCountsAcceptedAndRejectedEntities() {
        service.getOrCreateTable("Orders").put(Entity.of("p", "existing").with("Total", 1));
        List<Request> requests = service.logRequests();
        TableItemWriter writer = configureBuilder(new TableItemWriterBuilder())
                .name("orders")
                .onRejected((entity, reason) -> {})
                .build();
        writer.open(new ExecutionContext());
        service.getFaults().injectNext(1, Fault.BUSY);

        writer.write(Chunk.of(Entity.of("p", "existing"), Entity.of("p", "a"), Entity.of("q", "b")));

        assertThat(getCount("write", "entities")).isEqualTo(2);
        assertThat(getCount("write", "rejected")).isEqualTo(1);
        assertThat(getCount("write", "requests")).isEqualTo(requests.size());
        assertThat(getCount("write", "throttled")).isEqualTo(1);
        writer.close();
    }

    @Test
    void retriesAreVisibleWhileOpenIsStillBlocked() {
        TableItemWriter writer =
                configureBuilder(new TableItemWriterBuilder()).name("orders").build();
        service.getFaults().injectAtRate(1, Fault.BUSY);

        CompletableFuture<Void> openFuture = CompletableFuture.runAsync(() -> writer.open(new ExecutionContext()));
        Await.waitUntil("two retries are counted", () -> getCount("write", "retries") >= 2);

        assertThat(openFuture).isNotDone();
        service.getFaults().clear();
        openFuture.join();
        writer.close();
    }
}
