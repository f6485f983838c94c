package org.tablehaul.simulation.action;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.tablehaul.simulation.Command;
import org.tablehaul.simulation.CommandRunner;
import org.tablehaul.simulation.Host;
import org.tablehaul.simulation.Model;
import org.tablehaul.simulation.SeededRandom;
import org.tablehaul.simulation.SimulationEnvironment;
import org.tablehaul.simulation.SnapshotRecord;

/** Pins or unpins a snapshot, alone or as part of a {@link ConcurrentAction}. */
public record PinAction(SimulationEnvironment environment, Model model, CommandRunner runner, SeededRandom random)
        implements Action {
    record PinChange(Command command, SnapshotRecord snapshot) {}

    @Override
    public boolean tryRun() throws IOException {
        if (model.getSnapshots().isEmpty()) {
            return false;
        }
        PinChange change = prepareChange(random.selectElement(environment.hosts));
        runner.runRound(List.of(change.command()));
        completeChange(change);
        return true;
    }

    /** While the command runs, the model counts the snapshot as unpinned, since retention may see either state. */
    PinChange prepareChange(Host host) {
        List<SnapshotRecord> pinnedSnapshots = model.getSnapshots().stream()
                .filter(snapshot -> snapshot.isPinned)
                .toList();
        SnapshotRecord snapshot = random.selectElement(
                !pinnedSnapshots.isEmpty() && random.nextBoolean(0.5) ? pinnedSnapshots : model.getSnapshots());
        Command command = new Command(
                host,
                List.of("snapshots", snapshot.isPinned ? "unpin" : "pin", environment.toLocation(snapshot.directory)));
        snapshot.isPinned = false;
        return new PinChange(command, snapshot);
    }

    void completeChange(PinChange change) {
        Command command = change.command();
        SnapshotRecord snapshot = change.snapshot();
        snapshot.isPinned = snapshot.exists() && snapshot.hasRetentionMarker("pinned");
        if (command.hasSucceeded()) {
            assertThat(snapshot.isPinned)
                    .as("whether %s is pinned after %s", snapshot, command)
                    .isEqualTo(command.hasFlag("pin"));
            assertThat(!snapshot.isPinned || snapshot.isRestorable() || snapshot.hasCorruptedChain())
                    .as("whether the pinned snapshot %s has its chain", snapshot)
                    .isTrue();
        } else {
            assertThat(command.isFaultInjected
                            || snapshot.streamChain()
                                    .anyMatch(chainSnapshot -> !chainSnapshot.exists() || chainSnapshot.isExpired()))
                    .as("whether a crash or a deletion explains the failure of %s", command)
                    .isTrue();
        }
    }
}
