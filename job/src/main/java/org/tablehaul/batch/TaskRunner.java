package org.tablehaul.batch;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.tablehaul.base.Failure;
import org.tablehaul.batch.repository.JobRepositoryException;
import org.tablehaul.batch.repository.Repository;
import org.tablehaul.batch.repository.Task;
import org.tablehaul.batch.repository.TaskDao;
import org.tablehaul.storage.IoExceptionTranslator;
import org.tablehaul.util.Counters;
import org.tablehaul.util.Json;

/** Runs one table's job under its task's lock, and records the result. */
final class TaskRunner {
    private final Repository repository;
    private final TaskDao taskDao;
    private final RunResources resources;
    private final RunListener listener;
    private final Invocation invocation;
    private final Heartbeat heartbeat;
    private final RestartCoordinator restartCoordinator;
    private final Instant startTime;

    TaskRunner(
            Repository repository,
            RunResources resources,
            RunListener listener,
            Invocation invocation,
            Heartbeat heartbeat,
            RestartCoordinator restartCoordinator) {
        this.repository = repository;
        this.resources = resources;
        this.listener = listener;
        this.invocation = invocation;
        this.heartbeat = heartbeat;
        this.restartCoordinator = restartCoordinator;
        taskDao = repository.getTasks();
        startTime = resources.clock().instant();
    }

    /** Returns empty if another process still holds the task's lock after {@code lockTimeout}. */
    <R extends Report> Optional<TableJobResult<R>> tryRunJob(TableJob<R> job, String runId, Duration lockTimeout) {
        Task.Key key = new Task.Key(job.getWorkId(), runId);
        return repository.getLocks().tryLock(key.getLockName(), lockTimeout).map(lock -> {
            try (lock) {
                TableJobResult<R> result = runTask(
                        job,
                        taskDao.getTask(key),
                        counters -> restartCoordinator.resolveEarlierTasks(job, key, this, counters));
                repository.requireConnection();
                listener.onTableEnd(result);
                return result;
            }
        });
    }

    /** Completes an earlier run's task, whose lock is held. */
    <R extends Report> TableJobResult<R> finishEarlierTask(TableJob<R> job, Task earlierTask) {
        return runTask(job, earlierTask, counters -> {});
    }

    TableJobContext createJobContext(Task task, Counters counters) {
        return new TableJobContext(task, invocation.runId().isPresent(), repository, resources, listener, counters);
    }

    private <R extends Report> TableJobResult<R> runTask(TableJob<R> job, Task task, Consumer<Counters> beforeJob) {
        Task.Key key = task.key();
        boolean isDone = task.state() == Task.State.DONE;
        // A task that another process completed after this run started needs no second verification.
        if (isDone
                && !task.updated().isBefore(startTime)
                && !task.updated().isAfter(resources.clock().instant())) {
            return createSavedResult(job, task);
        }
        Counters counters = new Counters();
        long startNanos = System.nanoTime();
        Optional<R> report = Optional.empty();
        Optional<Failure> failure = Optional.empty();
        listener.onTableStart(job.getTable(), counters);
        try {
            if (isDone && job.verifyCompletedResult(readSavedReport(job, task), createJobContext(task, counters))) {
                return createSavedResult(job, task);
            } else if (task.state() == Task.State.ABANDONED) {
                job.discardTask(task);
                taskDao.clearPlan(key);
            }
            taskDao.markRunning(key, Heartbeat.describeCurrentProcess());
            heartbeat.addTask(key, counters);
            beforeJob.accept(counters);
            report = Optional.of(job.run(createJobContext(taskDao.getTask(key).withState(task.state()), counters)));
        } catch (IOException | RuntimeException e) {
            failure = Optional.of(translateException(e, job));
        } finally {
            heartbeat.removeTask(key);
        }
        report.ifPresent(
                jobReport -> taskDao.markEnded(key, Task.State.DONE, jobReport.entities(), Json.write(jobReport)));
        failure.ifPresent(cause -> recordFailure(key, cause, counters));
        Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
        return new TableJobResult<>(job.getTable(), key.runId(), report, failure, counters, elapsed);
    }

    private static <R extends Report> R readSavedReport(TableJob<R> job, Task task) {
        return Json.read(task.result(), job.getReportType(), "a report in the job repository");
    }

    private static <R extends Report> TableJobResult<R> createSavedResult(TableJob<R> job, Task task) {
        return new TableJobResult<>(
                job.getTable(),
                task.key().runId(),
                Optional.of(readSavedReport(job, task)),
                Optional.empty(),
                new Counters(),
                Duration.ZERO);
    }

    static Failure translateException(Exception exception, TableJob<?> job) {
        if (exception instanceof Failure failure) {
            return failure;
        } else if (exception instanceof IOException ioException) {
            return IoExceptionTranslator.translateException(job.getLocation(), ioException);
        } else if (exception instanceof UncheckedIOException ioException) {
            return IoExceptionTranslator.translateException(job.getLocation(), requireNonNull(ioException.getCause()));
        }
        return Failure.unexpected(exception);
    }

    private void recordFailure(Task.Key key, Failure failure, Counters counters) {
        try {
            taskDao.markEnded(
                    key,
                    failure.kind().isResumable() ? Task.State.INTERRUPTED : Task.State.FAILED,
                    counters.entityCount.get(),
                    failure.getMessage());
        } catch (JobRepositoryException e) {
            // A full disk can prevent this write too. The task then appears as crashed, and is still resumable.
            failure.addSuppressed(e);
        }
    }
}
