package org.tablehaul.batch;

import org.tablehaul.util.Counters;
import org.tablehaul.util.ErrorHint;

/** Receives the events of a run, from any thread. */
public interface RunListener {
    /** Called when the run has its id, before any table starts. */
    default void onRunStart(String runId) {}

    /** Called when {@code table} starts. The {@code counters} are updated until {@link #onTableEnd}. */
    void onTableStart(String table, Counters counters);

    void onTableEnd(TableJobResult<?> result);

    /** Reports an informational message. The run continues. */
    void logInfo(String table, String message);

    /** Reports a warning. The run continues. */
    void logWarning(String table, String message);

    void logWarning(String table, String message, ErrorHint hint);

    /** Called after the connection to the job repository was lost, before this process rejoins the run. */
    void onReconnect();
}
