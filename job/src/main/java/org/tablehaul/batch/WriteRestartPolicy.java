package org.tablehaul.batch;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.tablehaul.batch.repository.Task;

/**
 * The policy of a job that writes to a live table. It resumes within {@link #MAX_IDLE_TIME} of the last progress, and
 * after that starts from the beginning.
 */
public sealed class WriteRestartPolicy implements RestartPolicy permits RestoreRestartPolicy {
    @Override
    public boolean shouldResumeTask(Task task, Instant now) {
        return shouldResumeRun(List.of(task), now);
    }

    @Override
    public boolean shouldResumeRun(List<Task> tasks, Instant now) {
        return tasks.stream().anyMatch(task -> !task.state().isTerminal())
                && Task.hasProgressWithin(MAX_IDLE_TIME, tasks, now);
    }

    @Override
    public boolean canOverlap(List<Task> runningTasks, Instant now) {
        return false;
    }

    @Override
    public Action selectAction(
            Task earlierTask, CurrentTask currentTask, Supplier<Optional<CheckpointAge>> checkpointAge) {
        if (!earlierTask.hasPlan()) {
            return Action.IGNORE;
        }
        Invocation invocation = currentTask.invocation();
        // A command for several tables resumes only its last run, so it would never resume this task.
        boolean isSuperseded = invocation.runId().isEmpty()
                && invocation.isGroup()
                && earlierTask.commandId().equals(invocation.id());
        boolean isExpired = !Task.hasProgressWithin(MAX_IDLE_TIME, List.of(earlierTask), currentTask.now());
        return earlierTask.state().isTerminal() || isSuperseded || isExpired ? Action.DISCARD : Action.IGNORE;
    }

    @Override
    public boolean requiresSameAccounts(Task task) {
        return !task.state().isTerminal();
    }

    @Override
    public boolean requiresSameOptions(Task task) {
        return task.hasSavedWork();
    }
}
