package example;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Objects;
import org.jspecify.annotations.NullMarked;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.configuration.support.MapJobRegistry;
import org.springframework.batch.core.job.JobExecution;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.job.parameters.JobParameters;
import org.springframework.batch.core.launch.support.TaskExecutorJobOperator;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.repository.support.JdbcJobRepositoryFactoryBean;
import org.springframework.batch.core.step.builder.ChunkOrientedStepBuilder;
import org.springframework.batch.infrastructure.item.database.builder.JdbcBatchItemWriterBuilder;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.tablehaul.entity.Entity;
import org.tablehaul.spring.TableItemReaderBuilder;

/** Loads the table Orders into the SQLite file named by the first argument. Rerun it to resume after a crash. */
@NullMarked
public final class LoadOrders {
    private LoadOrders() {}

    public static void main(String[] arguments) throws Exception {
        var dataSource = new SingleConnectionDataSource("jdbc:sqlite:" + arguments[0], true);
        var transactionManager = new JdbcTransactionManager(dataSource);
        var jdbcTemplate = new JdbcTemplate(dataSource);
        new TransactionTemplate(transactionManager).executeWithoutResult(status -> {
            if (jdbcTemplate.queryForList("SELECT name FROM sqlite_master").isEmpty()) {
                new ResourceDatabasePopulator(new ClassPathResource("org/springframework/batch/core/schema-sqlite.sql"))
                        .execute(dataSource);
                jdbcTemplate.execute("CREATE TABLE orders (partition_key TEXT, row_key TEXT, total REAL)");
            }
        });
        var factory = new JdbcJobRepositoryFactoryBean();
        factory.setDataSource(dataSource);
        factory.setTransactionManager(transactionManager);
        factory.afterPropertiesSet();
        JobRepository repository = factory.getObject();

        var meterRegistry = new SimpleMeterRegistry();
        var reader = new TableItemReaderBuilder()
                .name("orders")
                .connectionString(System.getenv("AZURE_STORAGE_CONNECTION_STRING"))
                .table("Orders")
                .meterRegistry(meterRegistry)
                .build();
        var writer = new JdbcBatchItemWriterBuilder<Entity>()
                .dataSource(dataSource)
                .sql("INSERT INTO orders VALUES (?, ?, ?)")
                .itemPreparedStatementSetter((order, statement) -> {
                    statement.setString(1, order.partitionKey());
                    statement.setString(2, order.rowKey());
                    statement.setObject(3, order.getDouble("Total"));
                })
                .build();
        // A chunk's rows and the reader's position commit in one transaction, so each entity is loaded exactly once.
        var step = new ChunkOrientedStepBuilder<Entity, Entity>("load", repository, 300)
                .transactionManager(transactionManager)
                .reader(reader)
                .writer(writer)
                .build();

        var operator = new TaskExecutorJobOperator();
        operator.setJobRepository(repository);
        operator.setJobRegistry(new MapJobRegistry());
        operator.afterPropertiesSet();
        JobExecution execution = repository.getLastJobExecution("orders", new JobParameters());
        if (execution != null && execution.isRunning()) {
            // A killed process leaves its execution marked as running. This assumes a single process.
            operator.recover(Objects.requireNonNull(repository.getJobExecution(execution.getId())));
        }
        if (execution == null || execution.getStatus() != BatchStatus.COMPLETED) {
            execution = operator.start(
                    new JobBuilder("orders", repository).start(step).build(), new JobParameters());
        }
        System.out.println(meterRegistry.getMetersAsString());
        System.out.println(execution.getStatus() + " " + execution.getAllFailureExceptions());
        System.exit(execution.getStatus() == BatchStatus.COMPLETED ? 0 : 1);
    }
}
