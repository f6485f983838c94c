package org.tablehaul.batch;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tablehaul.base.Failure;
import org.tablehaul.util.Counters;
import org.tablehaul.util.ErrorHint;

/** A {@link JobContext} that records its log messages, and that a test can cancel. */
public final class FakeJobContext implements JobContext {
    private final Counters counters = new Counters();
    private final List<String> messages = new ArrayList<>();
    private final @Nullable RunResources resources;
    private volatile boolean isCancelled;

    /** Creates a context for code that sends no request to a Table service. */
    public FakeJobContext() {
        resources = null;
    }

    public FakeJobContext(RunResources resources) {
        this.resources = resources;
    }

    public void cancel() {
        isCancelled = true;
    }

    public List<String> getMessages() {
        return messages;
    }

    @Override
    public void checkCancellation() {
        if (isCancelled) {
            throw Failure.stopped();
        }
    }

    @Override
    public void checkCancellationAndCheckpoint() {
        checkCancellation();
    }

    @Override
    public void logInfo(String message) {
        messages.add(message);
    }

    @Override
    public void logWarning(String message) {
        messages.add(message);
    }

    @Override
    public void logWarning(String message, ErrorHint hint) {
        messages.add(message);
    }

    @Override
    public Counters getCounters() {
        return counters;
    }

    @Override
    public RunResources getResources() {
        return requireNonNull(resources, "this context has no resources");
    }
}
