package org.tablehaul.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.configuration.support.MapJobRegistry;
import org.springframework.batch.core.job.JobExecution;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.job.parameters.JobParameters;
import org.springframework.batch.core.launch.support.TaskExecutorJobOperator;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.repository.support.JdbcJobRepositoryFactoryBean;
import org.springframework.batch.core.step.Step;
import org.springframework.batch.core.step.builder.ChunkOrientedStepBuilder;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.batch.infrastructure.item.ItemStreamReader;
import org.springframework.batch.infrastructure.item.support.AbstractItemCountingItemStreamItemReader;
import org.springframework.batch.infrastructure.item.support.CompositeItemReader;
import org.springframework.batch.infrastructure.item.support.SynchronizedItemStreamReader;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.tablehaul.base.Failure;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.ErrorResponseException;
import org.tablehaul.sim.SimulatedService;
import org.tablehaul.sim.SimulatedTable;

/** Real steps with skip and retry policies, whose rows and job repository share one SQLite transaction. */
class FaultTolerantStepTest {
    private static final int MAX_EXECUTIONS = 40;

    @AutoClose
    private final SimulatedService service = SimulatedService.start();

    @AutoClose("destroy")
    private final SingleConnectionDataSource dataSource = new SingleConnectionDataSource("jdbc:sqlite::memory:", true);

    private final JdbcTransactionManager transactionManager = new JdbcTransactionManager(dataSource);
    private final JdbcTemplate jdbcTemplate = new JdbcTemplate(dataSource);
    private final JobRepository repository;

    /** The RowKeys that the writer rejects. */
    private final Set<String> invalidRowKeys = ConcurrentHashMap.newKeySet();

    FaultTolerantStepTest() throws Exception {
        new ResourceDatabasePopulator(new ClassPathResource("org/springframework/batch/core/schema-sqlite.sql"))
                .execute(dataSource);
        jdbcTemplate.execute("CREATE TABLE loaded (row_key TEXT)");
        var factory = new JdbcJobRepositoryFactoryBean();
        factory.setDataSource(dataSource);
        factory.setTransactionManager(transactionManager);
        factory.afterPropertiesSet();
        repository = factory.getObject();
    }

    private static Entity createEntity(int index) {
        return Entity.of(String.format(Locale.ROOT, "p%03d", index / 10), formatRowKey(index));
    }

    private static String formatRowKey(int index) {
        return String.format(Locale.ROOT, "r%05d", index);
    }

    private static List<String> listRowKeys(int entityCount, Integer... excludedIndexes) {
        return IntStream.range(0, entityCount)
                .filter(index -> !List.of(excludedIndexes).contains(index))
                .mapToObj(FaultTolerantStepTest::formatRowKey)
                .toList();
    }

    private SimulatedTable fillTable(String tableName, int fromIndex, int toIndex) {
        return service.getOrCreateTable(tableName)
                .putAll(IntStream.range(fromIndex, toIndex)
                        .mapToObj(FaultTolerantStepTest::createEntity)
                        .toList());
    }

    private static void deleteEntities(SimulatedTable table, int fromIndex, int toIndex) {
        IntStream.range(fromIndex, toIndex)
                .forEach(index -> table.delete(createEntity(index).key()));
    }

    private void markInvalid(int... indexes) {
        IntStream.of(indexes).forEach(index -> invalidRowKeys.add(formatRowKey(index)));
    }

    private TableItemReaderBuilder configureReader(String tableName) {
        return new TableItemReaderBuilder()
                .name(tableName)
                .table(tableName)
                .connectionString(service.getConnectionString())
                .unlimitedRate();
    }

    private void insertRows(Iterable<? extends Entity> entities) {
        for (Entity entity : entities) {
            if (invalidRowKeys.contains(entity.rowKey())) {
                throw new IllegalArgumentException("invalid entity " + entity.rowKey());
            }
            jdbcTemplate.update("INSERT INTO loaded VALUES (?)", entity.rowKey());
        }
    }

    private List<String> selectRowKeys() {
        return jdbcTemplate.queryForList("SELECT row_key FROM loaded ORDER BY row_key", String.class);
    }

    /** Each execution skips one item, and fails at the second. */
    private <T> ChunkOrientedStepBuilder<T, T> configureStep(ItemStreamReader<T> reader, int chunkSize) {
        return new ChunkOrientedStepBuilder<T, T>("load", repository, chunkSize)
                .transactionManager(transactionManager)
                .reader(reader)
                .faultTolerant()
                .skip(IllegalArgumentException.class, RejectedEntityException.class)
                .skipLimit(1);
    }

    private ChunkOrientedStepBuilder<Entity, Entity> configureLoad(ItemStreamReader<Entity> reader) {
        return configureStep(reader, 50).writer(this::insertRows);
    }

    private JobExecution runStep(Step step) throws Exception {
        var operator = new TaskExecutorJobOperator();
        operator.setJobRepository(repository);
        operator.setJobRegistry(new MapJobRegistry());
        operator.afterPropertiesSet();
        return operator.start(new JobBuilder("load", repository).start(step).build(), new JobParameters());
    }

    /** Returns the number of executions. */
    private int restartUntilCompleted(Supplier<Step> stepFactory, Runnable failureCallback) throws Exception {
        for (int executionCount = 1; ; executionCount++) {
            JobExecution execution = runStep(stepFactory.get());
            if (execution.getStatus() == BatchStatus.COMPLETED) {
                return executionCount;
            }
            assertThat(executionCount)
                    .as("%s", execution.getAllFailureExceptions())
                    .isLessThan(MAX_EXECUTIONS);
            failureCallback.run();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void restartsOfAParallelScanLoadEachEntityOnce(boolean isConcurrent) throws Exception {
        fillTable("Orders", 0, 3000);
        service.getBehaviour().latency(Duration.ofMillis(10), Duration.ZERO).shortPages(0.5);
        Integer[] invalidIndexes = {700, 705, 1500, 1503, 1506, 1509, 2200, 2204, 2800, 2803};
        Stream.of(invalidIndexes).forEach(this::markInvalid);

        int executionCount = restartUntilCompleted(
                () -> {
                    var stepBuilder =
                            configureLoad(configureReader("Orders").pageSize(20).build());
                    return (isConcurrent ? stepBuilder.taskExecutor(new SimpleAsyncTaskExecutor()) : stepBuilder)
                            .build();
                },
                () -> {});

        assertThat(executionCount).isEqualTo(invalidIndexes.length);
        assertThat(selectRowKeys()).isEqualTo(listRowKeys(3000, invalidIndexes));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 50})
    void deletingCommittedEntitiesBeforeARestartLosesNoOther(int chunkStart) throws Exception {
        SimulatedTable table = fillTable("Orders", 0, 150);
        markInvalid(chunkStart + 10, chunkStart + 20, chunkStart + 30);

        restartUntilCompleted(
                () -> configureLoad(new SynchronizedItemStreamReader<>(
                                configureReader("Orders").build()))
                        .build(),
                () -> deleteEntities(table, chunkStart, chunkStart + 5));

        assertThat(selectRowKeys()).isEqualTo(listRowKeys(150, chunkStart + 10, chunkStart + 20, chunkStart + 30));
    }

    @Test
    void itemsThatTheProcessorFiltersCountTowardsTheOffset() throws Exception {
        SimulatedTable table = fillTable("Orders", 0, 100);
        markInvalid(10, 20);
        Set<String> filteredRowKeys = Set.of(formatRowKey(3), formatRowKey(19), formatRowKey(25));

        restartUntilCompleted(
                () -> configureLoad(configureReader("Orders").build())
                        .processor(entity -> filteredRowKeys.contains(entity.rowKey()) ? null : entity)
                        .build(),
                () -> deleteEntities(table, 0, 5));

        assertThat(selectRowKeys()).isEqualTo(listRowKeys(100, 3, 10, 19, 20, 25));
    }

    @Test
    void pagesResumeAfterTheLastCommittedPageWithADifferentPageSize() throws Exception {
        fillTable("Orders", 0, 200);
        markInvalid(35, 75);
        var pageSize = new AtomicInteger(10);

        restartUntilCompleted(
                () -> configureStep(
                                configureReader("Orders")
                                        .singleQuery()
                                        .pageSize(pageSize.get())
                                        .buildPages(),
                                10)
                        .writer(pages -> pages.forEach(page -> insertRows(page.entities())))
                        .build(),
                () -> {
                    pageSize.set(7);
                    invalidRowKeys.clear();
                });

        assertThat(selectRowKeys())
                .isEqualTo(listRowKeys(200, IntStream.range(30, 40).boxed().toArray(Integer[]::new)));
    }

    @Test
    void aChunkMaySpanTwoReadersOfACompositeReader() throws Exception {
        SimulatedTable firstTable = fillTable("First", 0, 70);
        SimulatedTable secondTable = fillTable("Second", 70, 150);
        markInvalid(55, 60, 80, 90);
        var restartCount = new AtomicInteger();

        restartUntilCompleted(
                () -> configureLoad(new CompositeItemReader<>(List.of(
                                configureReader("First").build(),
                                configureReader("Second").build())))
                        .build(),
                () -> {
                    if (restartCount.incrementAndGet() == 2) {
                        firstTable.delete(createEntity(65).key());
                        secondTable.delete(createEntity(72).key());
                    }
                });

        assertThat(selectRowKeys()).isEqualTo(listRowKeys(150, 55, 60, 80, 90));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSkippedOrRetriedReadDoesNotShiftTheOffset(boolean isRetried) throws Exception {
        fillTable("Orders", 0, 100);
        markInvalid(20, 30, 40);
        var requestCount = new AtomicInteger();
        service.onRequest(request -> {
            if (requestCount.incrementAndGet() == 2) {
                throw new ErrorResponseException(500, "InternalError", "The server encountered an internal error.");
            }
        });

        restartUntilCompleted(
                () -> {
                    var stepBuilder = configureLoad(configureReader("Orders")
                            .singleQuery()
                            .pageSize(10)
                            .retryFor(Duration.ZERO)
                            .build());
                    return (isRetried
                                    ? stepBuilder.retry(Failure.class).retryLimit(1)
                                    : stepBuilder.skip(Failure.class).skipLimit(2))
                            .build();
                },
                () -> invalidRowKeys.remove(formatRowKey(30)));

        assertThat(selectRowKeys()).isEqualTo(listRowKeys(100, 20, 40));
    }

    @Test
    void aCopyThatSkipsRejectedEntitiesWritesEveryOtherEntity() throws Exception {
        SimulatedTable source = fillTable("Orders", 0, 100);
        SimulatedTable target = service.getOrCreateTable("Copy")
                .put(createEntity(10).with("Conflict", true), createEntity(20).with("Conflict", true));
        // A reserved name is rejected before any entity of its chunk is sent.
        Map<String, Value> reservedProperty = Map.of("Timestamp", Value.of("noon"));

        restartUntilCompleted(
                () -> configureStep(configureReader("Orders").build(), 50)
                        .processor(entity -> entity.rowKey().equals(formatRowKey(49))
                                ? new Entity(entity.key(), reservedProperty)
                                : entity)
                        .writer(new TableItemWriterBuilder()
                                .connectionString(service.getConnectionString())
                                .table("Copy")
                                .build())
                        .build(),
                () -> deleteEntities(source, 0, 5));

        assertThat(target.stream().map(Entity::rowKey)).isEqualTo(listRowKeys(100, 49));
    }

    @Test
    void aRestartIsRejectedInsideAChunkThatAnotherReaderTypeStarted() throws Exception {
        fillTable("Orders", 5, 100);
        markInvalid(10, 20);
        Supplier<Step> stepFactory = () -> configureLoad(new CompositeItemReader<>(
                        List.of(new CountingReader(5), configureReader("Orders").build())))
                .build();
        runStep(stepFactory.get());
        invalidRowKeys.clear();

        assertThat(runStep(stepFactory.get()).getAllFailureExceptions())
                .singleElement()
                .asString()
                .contains("batch.chunkScanOffset");
        assertThat(selectRowKeys()).isEqualTo(listRowKeys(20, 10));
    }

    @Test
    void aChunkMayEndInAnotherReaderType() throws Exception {
        fillTable("Orders", 100, 105);
        markInvalid(10, 20);

        restartUntilCompleted(
                () -> configureLoad(new CompositeItemReader<>(
                                List.of(configureReader("Orders").build(), new CountingReader(100))))
                        .build(),
                () -> {});

        assertThat(selectRowKeys()).isEqualTo(listRowKeys(105, 10, 20));
    }

    @ParameterizedTest
    @ValueSource(strings = {"batch.chunkScanOffset", "ChunkMonitor.OFFSET"})
    void anOffsetWithoutAReadLogIsRejectedUntilItIsRemoved(String offsetKey) {
        fillTable("Orders", 0, 10);
        ExecutionContext context = new ExecutionContext(Map.of(offsetKey, 4));
        TableItemReader<Entity> reader = configureReader("Orders").build();

        assertThatThrownBy(() -> reader.open(context))
                .hasMessageContainingAll("4 items", offsetKey, "new job instance");

        context.remove(offsetKey);
        reader.open(context);
        assertThat(reader.read().rowKey()).isEqualTo(formatRowKey(0));
        reader.close();
    }

    /** A standard Spring Batch reader that restarts by item count. */
    private static final class CountingReader extends AbstractItemCountingItemStreamItemReader<Entity> {
        CountingReader(int entityCount) {
            setName("counting");
            setMaxItemCount(entityCount);
        }

        @Override
        protected Entity doRead() {
            return createEntity(getCurrentItemCount() - 1);
        }

        @Override
        protected void doOpen() {}

        @Override
        protected void doClose() {}
    }
}
