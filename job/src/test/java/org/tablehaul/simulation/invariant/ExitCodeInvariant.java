package org.tablehaul.simulation.invariant;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.tablehaul.simulation.Command;
import org.tablehaul.simulation.Round;
import org.tablehaul.simulation.SimulationEnvironment;

/** A command fails only for a cause that the simulation knows, and never misuses the Table service. */
public record ExitCodeInvariant(SimulationEnvironment environment) implements Invariant {
    private static final int TEMPORARY_FAILURE_EXIT_CODE = 75;

    @Override
    public void check(Round round) {
        for (Command command : round.commands()) {
            // The actions that create other commands check their exit codes.
            if (!command.isFaultInjected && (command.hasName("export") || command.hasName("prune"))) {
                command.assertExitCodeIn(
                        0, round.isContended() || isBehindSnapshot(command, round) ? TEMPORARY_FAILURE_EXIT_CODE : 0);
            }
        }
        assertThat(environment.service.getStatistics().getViolations()).isEmpty();
        assertThat(environment.otherService.getStatistics().getViolations()).isEmpty();
    }

    /** Whether {@code command} reads a secondary endpoint whose last sync time precedes the scan of a snapshot. */
    private static boolean isBehindSnapshot(Command command, Round round) {
        return command.lastSyncTime != null
                && Stream.concat(round.initialSnapshots().stream(), round.publishedSnapshots().stream())
                        .anyMatch(snapshot -> snapshot.scanStart.isAfter(command.lastSyncTime));
    }
}
