package org.tablehaul.batch;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Passes a stop signal to the run, and delays the JVM's shutdown until the run has saved a checkpoint and reported it. */
public final class StopSignal {
    /**
     * Docker sends SIGKILL 10 s after SIGTERM. A run that exits without its checkpoint resumes from the previous one.
     */
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(9);

    private final CountDownLatch commandEndLatch = new CountDownLatch(1);
    private volatile boolean isRequested;
    private volatile boolean hasRunStarted;

    public boolean isRequested() {
        return isRequested;
    }

    public void onRunStart() {
        hasRunStarted = true;
    }

    public void onCommandEnd() {
        commandEndLatch.countDown();
    }

    /** Requests a stop, and waits for the command to end if a run has begun. The shutdown hook calls it. */
    public void requestStopAndWait() {
        isRequested = true;
        try {
            if (hasRunStarted) {
                var unused = commandEndLatch.await(SHUTDOWN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
