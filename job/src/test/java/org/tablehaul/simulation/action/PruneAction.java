package org.tablehaul.simulation.action;

import java.io.IOException;
import java.util.List;
import org.tablehaul.simulation.Command;
import org.tablehaul.simulation.CommandFactory;
import org.tablehaul.simulation.CommandRunner;
import org.tablehaul.simulation.Model;
import org.tablehaul.simulation.SeededRandom;
import org.tablehaul.simulation.SimulationEnvironment;

/** Runs {@code prune} alone, and sometimes kills it. */
public record PruneAction(
        SimulationEnvironment environment,
        Model model,
        CommandFactory commandFactory,
        CommandRunner runner,
        SeededRandom random)
        implements Action {
    @Override
    public boolean tryRun() throws IOException {
        if (model.getSnapshots().isEmpty()) {
            return false;
        }
        Command pruneCommand = commandFactory.createPrune(
                random.selectElement(environment.hosts), commandFactory.getRetentionPolicy());
        pruneCommand.isCrashPlanned = random.nextBoolean(0.3);
        runner.runRound(List.of(pruneCommand));
        return true;
    }
}
