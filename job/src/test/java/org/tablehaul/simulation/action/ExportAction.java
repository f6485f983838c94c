package org.tablehaul.simulation.action;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.tablehaul.simulation.Application;
import org.tablehaul.simulation.Command;
import org.tablehaul.simulation.CommandFactory;
import org.tablehaul.simulation.CommandRunner;
import org.tablehaul.simulation.Host;
import org.tablehaul.simulation.SeededRandom;
import org.tablehaul.simulation.SimulationEnvironment;

/** Runs one export, with possible clock skew, an outage or a crash. A failed export is usually run again. */
public record ExportAction(
        SimulationEnvironment environment,
        CommandFactory commandFactory,
        CommandRunner runner,
        CorruptionAction corruptionAction,
        SeededRandom random)
        implements Action {
    @Override
    public boolean tryRun() throws IOException {
        Host host = environment.hosts.get(random.nextBoolean(0.8) ? 0 : 1);
        if (random.nextBoolean(0.15)) {
            host.clockSkew = Duration.ofDays(random.selectElement(List.of(-400, -1, 1, 365)));
            environment.log.addEvent("clock skew", host.clockSkew);
        }
        Command exportCommand = commandFactory.createExport(
                host, commandFactory.selectRandomMode(), commandFactory.getRetentionPolicy());
        for (int attemptIndex = 0; attemptIndex < 3; attemptIndex++) {
            exportCommand.isCrashPlanned = random.nextBoolean(0.3);
            if (!exportCommand.isCrashPlanned && random.nextBoolean(0.07)) {
                exportCommand.unreachableTable = Application.MAIN_TABLE;
                environment.log.addEvent("outage", exportCommand.unreachableTable);
            }
            runner.runRound(List.of(exportCommand));
            if (!exportCommand.hasSucceeded()) {
                corruptionAction.corruptAfterFailure(exportCommand);
            }
            // A run id must not be used for a snapshot that the simulation has corrupted.
            boolean canRepeat =
                    exportCommand.findOption("--run-id").isEmpty() || !corruptionAction.hasCorruptedSnapshots();
            if (!random.nextBoolean(exportCommand.hasSucceeded() ? 0.05 : 0.8) || !canRepeat) {
                break;
            }
            environment.advanceClock(Duration.ofMinutes(random.selectElement(List.of(1, 1, 1, 5, 120))));
            environment.log.countEvent("rerun");
            exportCommand = new Command(host, exportCommand.arguments);
        }
        host.clockSkew = Duration.ZERO;
        return true;
    }
}
