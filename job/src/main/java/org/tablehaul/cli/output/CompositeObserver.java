package org.tablehaul.cli.output;

import java.util.Optional;
import java.util.function.Consumer;
import org.tablehaul.batch.RunListener;
import org.tablehaul.batch.TableJobResult;
import org.tablehaul.metrics.Metrics;
import org.tablehaul.util.Counters;
import org.tablehaul.util.ErrorHint;

/** Forwards a run's events to the progress display and to the metrics. */
public record CompositeObserver(ProgressReporter progress, Optional<Metrics> metrics, Consumer<String> runIdListener)
        implements RunListener {
    @Override
    public void onRunStart(String runId) {
        runIdListener.accept(runId);
    }

    @Override
    public void onTableStart(String table, Counters counters) {
        progress.onTableStart(table, counters);
        metrics.ifPresent(publisher -> publisher.onTableStart(table, counters));
    }

    @Override
    public void onTableEnd(TableJobResult<?> result) {
        progress.onTableEnd(result);
        metrics.ifPresent(
                publisher -> publisher.onTableEnd(result, ExitStatus.of(result).getCode()));
    }

    @Override
    public void logInfo(String table, String message) {
        progress.logInfo(table, message);
    }

    @Override
    public void logWarning(String table, String message) {
        progress.logWarning(table, message);
    }

    @Override
    public void logWarning(String table, String message, ErrorHint hint) {
        progress.logWarning(table, message, hint);
    }

    @Override
    public void onReconnect() {
        progress.onReconnect();
    }
}
