package org.tablehaul.batch.repository;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.batch.core.step.Step;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.infrastructure.repeat.RepeatStatus;
import org.tablehaul.snapshot.Naming;
import org.tablehaul.testing.Postgres;
import org.tablehaul.testing.Sql;

/** The names of Spring Batch jobs, and the deletion of their expired instances. */
class JobHistoryTest {
    @TempDir
    Path directory;

    private Repository repository;

    @BeforeEach
    void openRepository() {
        repository = Repository.open(directory.toString(), Map.of(), Clock.systemUTC());
    }

    @AfterEach
    void closeRepository() {
        repository.close();
    }

    @Test
    void eachJobIsNamedForItsCommand() {
        List.of("export", "import", "copy", "purge").forEach(command -> runCompletedTask(command, command + "-token"));

        assertThat(repository.getJobLauncher().getJobRepository().getJobNames())
                .containsExactly("copy", "export", "import", "purge");
    }

    @Test
    void anInstanceWithTheLegacyNameResumesFromItsCheckpoint() {
        Task task = addTask("export", "token");
        runJob(task);
        Sql.execute(directory, "UPDATE BATCH_JOB_INSTANCE SET JOB_NAME = 'tablehaul'");
        Sql.execute(directory, "UPDATE BATCH_JOB_EXECUTION SET STATUS = 'STARTED', END_TIME = NULL");
        Sql.execute(directory, "UPDATE BATCH_STEP_EXECUTION SET STATUS = 'STARTED', END_TIME = NULL");

        runJob(task);

        assertThat(repository.getJobLauncher().readStepContext(task, "count").getInt("executionCount"))
                .isEqualTo(2);
        assertThat(repository.getJobLauncher().getJobRepository().getJobNames()).containsExactly("tablehaul");
    }

    @Test
    void expiredInstancesOfEveryJobAreDeletedWithAllTheirRows() {
        runCompletedTask("export", "legacy");
        Sql.execute(directory, "UPDATE BATCH_JOB_INSTANCE SET JOB_NAME = 'tablehaul'");
        runCompletedTask("export", "exported");
        runCompletedTask("import", "imported");
        backdateExecutions(Duration.ofDays(36));

        repository.pruneHistory(1);

        assertThat(List.of(
                        "JOB_INSTANCE",
                        "JOB_EXECUTION",
                        "JOB_EXECUTION_PARAMS",
                        "JOB_EXECUTION_CONTEXT",
                        "STEP_EXECUTION",
                        "STEP_EXECUTION_CONTEXT"))
                .allSatisfy(table -> assertThat(Sql.execute(directory, "SELECT * FROM BATCH_" + table))
                        .as(table)
                        .isEmpty());
    }

    @Test
    void recentAndResumableInstancesAreKept() {
        runJob(addTask("export", "resumable"));
        runCompletedTask("export", "expired");
        backdateExecutions(Duration.ofDays(2));
        runCompletedTask("export", "recent");
        backdateExecutions(Duration.ofDays(34));

        repository.pruneHistory(1);

        assertThat(findStoredTokens()).containsExactly("resumable", "recent");
    }

    @Test
    void aCorruptOrFutureInstanceDoesNotBlockTheDeletionOfLaterOnes() {
        runCompletedTask("export", "future");
        backdateExecutions(Duration.ofDays(-365));
        runCompletedTask("export", "corrupt");
        Sql.execute(
                directory,
                "UPDATE BATCH_STEP_EXECUTION_CONTEXT SET SHORT_CONTEXT = 'AAAAAAAA' WHERE STEP_EXECUTION_ID = 2");
        runCompletedTask("export", "expired");
        backdateExecutions(Duration.ofDays(36));

        repository.pruneHistory(1);

        assertThat(findStoredTokens()).containsExactly("future", "corrupt");
    }

    @Test
    void oneCallDeletesABoundedNumberOfInstancesOldestFirst() {
        IntStream.rangeClosed(1, 104).forEach(tokenNumber -> runCompletedTask("export", "token-" + tokenNumber));
        backdateExecutions(Duration.ofDays(36));

        repository.pruneHistory(1);
        assertThat(findStoredTokens()).containsExactly("token-103", "token-104");

        repository.pruneHistory(1);
        assertThat(findStoredTokens()).isEmpty();
    }

    @Test
    @Tag("servers")
    void expiredInstancesAreDeletedFromPostgres() {
        String url = Postgres.getSharedInstance().createDatabase();
        repository.close();
        repository = Repository.open(url, Map.of("PGPASSWORD", Postgres.PASSWORD), Clock.systemUTC());
        runCompletedTask("export", "legacy");
        Postgres.query(url, "UPDATE BATCH_JOB_INSTANCE SET JOB_NAME = 'tablehaul'");
        runJob(addTask("export", "resumable"));
        runCompletedTask("export", "expired");
        Postgres.query(url, "UPDATE BATCH_JOB_EXECUTION SET CREATE_TIME = CREATE_TIME - INTERVAL '36 days'");
        runCompletedTask("export", "recent");

        repository.pruneHistory(1);

        assertThat(Postgres.query(url, "SELECT PARAMETER_VALUE FROM BATCH_JOB_EXECUTION_PARAMS"))
                .containsExactlyInAnyOrder("resumable", "recent");
    }

    private Task addTask(String command, String token) {
        Task.Key key = new Task.Key("work", token);
        repository
                .getTasks()
                .addMissingTasks(
                        List.of(new TaskDao.NewTask(key, Naming.NAMED, "orders", "backups")),
                        "command",
                        List.of(command),
                        List.of(),
                        Instant.now());
        repository.getTasks().savePlan(key, token, "{}");
        return repository.getTasks().getTask(key);
    }

    private void runCompletedTask(String command, String token) {
        Task task = addTask(command, token);
        runJob(task);
        repository.getTasks().markEnded(task.key(), Task.State.DONE, 0, "{}");
    }

    private void runJob(Task task) {
        Step step = new StepBuilder("count", repository.getJobLauncher().getJobRepository())
                .tasklet((contribution, chunkContext) -> {
                    var context = contribution.getStepExecution().getExecutionContext();
                    context.putInt("executionCount", context.getInt("executionCount", 0) + 1);
                    return RepeatStatus.FINISHED;
                })
                .build();
        repository.getJobLauncher().runOrResume(task, List.of(step));
    }

    private void backdateExecutions(Duration age) {
        Sql.execute(directory, "UPDATE BATCH_JOB_EXECUTION SET CREATE_TIME = CREATE_TIME - (" + age.toMillis() + ")");
    }

    private List<String> findStoredTokens() {
        return Sql.execute(
                directory, "SELECT PARAMETER_VALUE FROM BATCH_JOB_EXECUTION_PARAMS ORDER BY JOB_EXECUTION_ID");
    }
}
