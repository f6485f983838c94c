package org.tablehaul.batch;

import java.util.List;
import java.util.Optional;
import org.tablehaul.snapshot.Naming;

/**
 * One command line.
 *
 * @param id equal for command lines that differ only in tuning options
 * @param arguments the arguments that {@code runs resume} repeats
 * @param accounts the command's account and, for a copy between accounts, the target account
 * @param runId the run id that the user chose, if any
 * @param isScheduled whether a scheduler chose {@code runId}
 * @param isGroup whether the command selects several tables, even if the account has only one of them
 */
public record Invocation(
        String id,
        List<String> arguments,
        List<String> accounts,
        Optional<String> runId,
        boolean isScheduled,
        boolean isGroup) {
    /** Returns the origin of the run id for a run that this command line starts. */
    Naming getNaming() {
        return runId.isEmpty() ? Naming.GENERATED : isScheduled ? Naming.SCHEDULED : Naming.NAMED;
    }
}
