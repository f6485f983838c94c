package org.tablehaul.batch;

import java.time.Duration;
import java.util.Optional;
import org.tablehaul.base.Failure;
import org.tablehaul.util.Counters;

/** The result of one table of a run: a report or a failure. */
public record TableJobResult<R extends Report>(
        String table,
        String runId,
        Optional<R> report,
        Optional<Failure> failure,
        Counters counters,
        Duration elapsed) {
    static <R extends Report> TableJobResult<R> ofNotStarted(String table, String runId, Failure failure) {
        return new TableJobResult<>(
                table, runId, Optional.empty(), Optional.of(failure), new Counters(), Duration.ZERO);
    }

    /** Whether this process started the table's job. */
    public boolean wasStarted() {
        return !elapsed.isZero();
    }

    /** Whether an earlier attempt, or another process, completed the job. */
    public boolean wasDoneEarlier() {
        return report.isPresent() && !wasStarted();
    }

    /** Whether the job completed and no entity was rejected. */
    public boolean isSuccess() {
        return report.filter(jobReport -> !jobReport.hasRejections()).isPresent();
    }
}
