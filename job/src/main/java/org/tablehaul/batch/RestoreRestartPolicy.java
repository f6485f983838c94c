package org.tablehaul.batch;

import java.util.Optional;
import java.util.function.Supplier;
import org.tablehaul.batch.repository.Task;

/**
 * The policy of a restore that fails on conflicts. It takes over a checkpoint of any age, because starting from a newer
 * snapshot would mix two snapshots in the table.
 */
public final class RestoreRestartPolicy extends WriteRestartPolicy {
    @Override
    public Action selectAction(
            Task earlierTask, CurrentTask currentTask, Supplier<Optional<CheckpointAge>> checkpointAge) {
        boolean canTakeOver = currentTask.invocation().runId().isEmpty()
                && !currentTask.task().hasPlan();
        boolean isResumable = earlierTask.hasPlan()
                && !earlierTask.state().isTerminal()
                && earlierTask.checkpointed().isPresent();
        return canTakeOver && isResumable
                ? Action.TAKE_OVER
                : super.selectAction(earlierTask, currentTask, checkpointAge);
    }
}
