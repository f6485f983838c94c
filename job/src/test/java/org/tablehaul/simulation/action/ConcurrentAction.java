package org.tablehaul.simulation.action;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.tablehaul.simulation.Command;
import org.tablehaul.simulation.CommandFactory;
import org.tablehaul.simulation.CommandFactory.ExportMode;
import org.tablehaul.simulation.CommandRunner;
import org.tablehaul.simulation.Host;
import org.tablehaul.simulation.Model;
import org.tablehaul.simulation.RetentionPolicy;
import org.tablehaul.simulation.SeededRandom;
import org.tablehaul.simulation.SimulationEnvironment;

/** Runs two or three exports, prunes and pins at once, on one host or several. An increment often follows. */
public record ConcurrentAction(
        SimulationEnvironment environment,
        Model model,
        CommandFactory commandFactory,
        CommandRunner runner,
        PinAction pinAction,
        SeededRandom random)
        implements Action {
    @Override
    public boolean tryRun() throws IOException {
        if (random.nextBoolean(0.45)) {
            runFullExportWithConcurrentChild();
        } else {
            runRandomCommands();
        }
        if (random.nextBoolean(0.4)) {
            environment.advanceClock(Duration.ofMinutes(1));
            runner.runRound(List.of(commandFactory.createExport(
                    random.selectElement(environment.hosts),
                    ExportMode.INCREMENTAL,
                    commandFactory.getRetentionPolicy())));
        }
        return true;
    }

    /** The most race-prone case: one export replaces the snapshot that the other builds on, and each deletes all but the newest. */
    private void runFullExportWithConcurrentChild() throws IOException {
        ExportMode childMode = random.selectElement(List.of(ExportMode.CHANGES, ExportMode.INCREMENTAL));
        runner.runRound(List.of(
                commandFactory.createExport(environment.hosts.get(0), ExportMode.FULL, RetentionPolicy.NEWEST_ONLY),
                commandFactory.createExport(
                        random.selectElement(environment.hosts), childMode, RetentionPolicy.NEWEST_ONLY)));
    }

    private void runRandomCommands() throws IOException {
        List<Command> commands = new ArrayList<>();
        int commandCount = 2 + random.nextInt(2);
        boolean sharesRepository = random.nextBoolean(0.3);
        Optional<PinAction.PinChange> pinChange = Optional.empty();
        for (int index = 0; index < commandCount; index++) {
            Host host = environment.hosts.get(sharesRepository ? 0 : index);
            int commandKindIndex = index == 0 || model.getSnapshots().isEmpty() ? 9 : random.nextInt(9);
            Command command;
            if (commandKindIndex < 2) {
                command = commandFactory.createPrune(host, commandFactory.getRetentionPolicy());
            } else if (commandKindIndex == 2 && pinChange.isEmpty()) {
                pinChange = Optional.of(pinAction.prepareChange(host));
                command = pinChange.get().command();
            } else {
                command = commandFactory.createExport(
                        host, commandFactory.selectRandomMode(), commandFactory.getRetentionPolicy());
            }
            command.isCrashPlanned = random.nextBoolean(0.15);
            commands.add(command);
        }
        runner.runRound(commands);
        pinChange.ifPresent(pinAction::completeChange);
    }
}
