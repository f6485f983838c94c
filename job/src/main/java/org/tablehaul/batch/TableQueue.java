package org.tablehaul.batch;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.tablehaul.base.Failure;
import org.tablehaul.batch.repository.LockManager;
import org.tablehaul.batch.repository.Task;
import org.tablehaul.batch.repository.TaskDao;
import org.tablehaul.util.Sleeper;
import org.tablehaul.util.Threads;

/**
 * Runs the tables of a run, several at a time. If the run id is explicit, a table that another process has locked moves to the
 * end of the queue until that process completes it or exits, so processes need no coordinator.
 */
final class TableQueue<R extends Report> {
    private static final long POLL_INTERVAL_MILLIS = 200;

    private final TaskDao taskDao;
    private final TaskRunner runner;
    private final RunResources resources;
    private final RunListener listener;
    private final boolean isSharedRun;
    private final String runId;
    private final Queue<TableJob<R>> pendingJobs = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean hasLoggedWaiting = new AtomicBoolean();

    TableQueue(
            TaskDao taskDao,
            TaskRunner runner,
            RunResources resources,
            RunListener listener,
            Invocation invocation,
            String runId) {
        this.taskDao = taskDao;
        this.runner = runner;
        this.resources = resources;
        this.listener = listener;
        this.runId = runId;
        isSharedRun = invocation.runId().isPresent();
    }

    /**
     * Passes each table's work id and result to {@code onResult}, from any thread. A signal skips the remaining
     * tables.
     */
    void runJobs(List<? extends TableJob<R>> jobs, BiConsumer<String, TableJobResult<R>> onResult) {
        pendingJobs.addAll(jobs);
        ExecutorService executor = Executors.newCachedThreadPool(Threads.createFactory("table"));
        try {
            CompletableFuture.allOf(
                            Stream.generate(() -> CompletableFuture.runAsync(() -> runPendingJobs(onResult), executor))
                                    .limit(Math.min(Run.MAX_CONCURRENT_TABLES, jobs.size()))
                                    .toArray(CompletableFuture[]::new))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof Failure failure ? failure : e;
        } finally {
            executor.shutdown();
        }
    }

    private void runPendingJobs(BiConsumer<String, TableJobResult<R>> onResult) {
        int skippedCount = 0;
        for (TableJob<R> job = pendingJobs.poll();
                job != null && !resources.isStopRequested().getAsBoolean();
                job = pendingJobs.poll()) {
            Optional<TableJobResult<R>> result =
                    runner.tryRunJob(job, runId, isSharedRun ? Duration.ZERO : LockManager.LOCK_TIMEOUT);
            Task.Key key = new Task.Key(job.getWorkId(), runId);
            if (result.isPresent()) {
                skippedCount = 0;
                onResult.accept(job.getWorkId(), result.get());
            } else if (!isSharedRun) {
                onResult.accept(
                        job.getWorkId(),
                        TableJobResult.ofNotStarted(
                                job.getTable(), runId, createAlreadyRunningFailure(List.of(taskDao.getTask(key)))));
            } else {
                pendingJobs.add(job);
                if (++skippedCount > pendingJobs.size()) {
                    skippedCount = 0;
                    logWaitingOnce(key);
                    Sleeper.sleepMillis(POLL_INTERVAL_MILLIS);
                }
            }
        }
    }

    private void logWaitingOnce(Task.Key key) {
        if (!hasLoggedWaiting.getAndSet(true)) {
            Task task = taskDao.getTask(key);
            listener.logInfo(task.table(), "waiting for " + describeLockHolder(task) + ", which shares run " + runId);
        }
    }

    static Failure createAlreadyRunningFailure(List<Task> tasks) {
        return Failure.temporary(tasks.stream()
                .filter(task -> task.state() == Task.State.RUNNING)
                .findFirst()
                .map(task -> "run " + task.key().runId() + " is already running, held by " + describeLockHolder(task)
                        + " (started " + task.started().truncatedTo(ChronoUnit.SECONDS) + ")")
                .orElse("the same command is already running in another process"));
    }

    private static String describeLockHolder(Task task) {
        return task.lockHolder().isEmpty() ? "another process" : task.lockHolder();
    }
}
