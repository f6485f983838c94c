package org.tablehaul.simulation;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.tablehaul.testing.Cli;

/** A command in a thread group of its own. Each of its requests is parked until the scheduler's thread releases it. */
final class SimulatedProcess {
    /** How long all threads must wait, without a parked request, until the process counts as blocked. */
    private static final Duration BLOCKED_TIMEOUT = Duration.ofMillis(30);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(5);
    private static final Duration PROGRESS_TIMEOUT = Duration.ofMinutes(3);

    final String id;
    final Command command;

    private final List<ParkedRequest> parkedRequests = new CopyOnWriteArrayList<>();
    private final Thread schedulerThread = Thread.currentThread();
    private final ThreadGroup threadGroup;
    private final CompletableFuture<Cli.Result> result = new CompletableFuture<>();
    private @Nullable Cli cli;
    private volatile @Nullable Boolean defaultAdmission;

    /** {@code admission} completes with whether the request is served. */
    record ParkedRequest(String method, String target, CompletableFuture<Boolean> admission) {
        boolean isTableRequest() {
            return !target.contains("/");
        }

        /**
         * Returns whether the request writes or deletes a file that coordinates processes, such as a manifest, a
         * marker or a Delta commit.
         */
        boolean isCoordinationWrite() {
            return (method.equals("PUT") || method.equals("DELETE"))
                    && target.matches(".*/(_(?!account|catalog|latest)[^/]*|\\d+\\.json)");
        }

        @Override
        public String toString() {
            return method + " " + target;
        }
    }

    SimulatedProcess(String id, Command command) {
        this.id = id;
        this.command = command;
        threadGroup = new ThreadGroup(id);
    }

    void start(Cli processCli) {
        cli = processCli;
        Thread mainThread = new Thread(threadGroup, () -> {
            try {
                result.complete(processCli.run(command.arguments));
            } catch (RuntimeException | Error e) {
                result.completeExceptionally(e);
            }
            LockSupport.unpark(schedulerThread);
        });
        mainThread.setDaemon(true);
        mainThread.start();
    }

    boolean isStarted() {
        return cli != null;
    }

    boolean hasExited() {
        return result.isDone();
    }

    Cli getCli() {
        return requireNonNull(cli);
    }

    Cli.Result awaitResult() {
        return result.orTimeout(PROGRESS_TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    }

    /** Blocks a server's thread until the request is released, and returns whether to serve it. */
    boolean parkRequest(String method, String target) {
        ParkedRequest request = new ParkedRequest(method, target, new CompletableFuture<>());
        parkedRequests.add(request);
        Boolean admission = defaultAdmission;
        if (admission != null) {
            releaseRequest(request, admission);
        }
        LockSupport.unpark(schedulerThread);
        return request.admission().join();
    }

    void releaseRequest(ParkedRequest request, boolean isServed) {
        parkedRequests.remove(request);
        request.admission().complete(isServed);
    }

    /** Releases the parked requests and all later ones. */
    void releaseAllRequests(boolean isServed) {
        defaultAdmission = isServed;
        parkedRequests.forEach(request -> releaseRequest(request, isServed));
    }

    /**
     * Waits until no thread of the process can run, and returns its parked requests in a reproducible order. The list is
     * empty if the process has exited, or waits for a lock or a timer.
     */
    List<ParkedRequest> awaitQuiescence() {
        long startNanos = System.nanoTime();
        long lastRunnableNanos = startNanos;
        while (!hasExited()) {
            List<ParkedRequest> requests = List.copyOf(parkedRequests);
            // A thread that waits for a reply is RUNNABLE, so each parked request accounts for one.
            if (countRunnableThreads() > requests.size()) {
                lastRunnableNanos = System.nanoTime();
            } else if (!requests.isEmpty() || System.nanoTime() - lastRunnableNanos > BLOCKED_TIMEOUT.toNanos()) {
                return requests.stream()
                        .sorted(Comparator.comparing(ParkedRequest::toString))
                        .toList();
            }
            if (System.nanoTime() - startNanos > PROGRESS_TIMEOUT.toNanos()) {
                throw new AssertionError(command + " has neither sent a request nor exited in " + PROGRESS_TIMEOUT);
            }
            // A request or an exit ends the wait early.
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
        return List.of();
    }

    private long countRunnableThreads() {
        Thread[] threads = new Thread[threadGroup.activeCount() + 8];
        return Arrays.stream(threads, 0, threadGroup.enumerate(threads))
                .filter(thread -> thread.getState() == Thread.State.RUNNABLE)
                .count();
    }
}
