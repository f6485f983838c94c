package org.tablehaul.simulation.action;

import java.io.IOException;
import java.util.List;
import org.tablehaul.simulation.Application;
import org.tablehaul.simulation.Command;
import org.tablehaul.simulation.CommandFactory;
import org.tablehaul.simulation.CommandRunner;
import org.tablehaul.simulation.SimulationEnvironment;

/** Stalls a full export before it writes {@code _latest}, while a newer one runs from start to end on another host. */
public record LatestRaceAction(SimulationEnvironment environment, CommandFactory commandFactory, CommandRunner runner)
        implements Action {
    @Override
    public boolean tryRun() throws IOException {
        if (environment.bucket == null) {
            return false;
        }
        List<Command> exportCommands = environment.hosts.subList(0, 2).stream()
                .map(host -> commandFactory.createExport(
                        host, CommandFactory.ExportMode.FULL, commandFactory.getRetentionPolicy()))
                .toList();
        exportCommands.get(0).breakpoint = "PUT .*/" + Application.MAIN_TABLE + "/_latest";
        runner.runRound(exportCommands);
        return true;
    }
}
