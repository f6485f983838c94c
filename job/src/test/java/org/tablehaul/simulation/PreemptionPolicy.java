package org.tablehaul.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tablehaul.simulation.SimulatedProcess.ParkedRequest;

/**
 * Decides at which requests the commands of one round are preempted. A race needs several commands to stall at particular
 * calls, which uniform choices rarely achieve. Most rounds therefore draw breakpoints, at which every command stalls once.
 */
final class PreemptionPolicy {
    private static final List<Breakpoint> BREAKPOINTS = List.of(
            new Breakpoint("QUERY .*", 0.8),
            new Breakpoint("PUT .*/(_owner|_publish)", 0.3),
            new Breakpoint("PUT .*/_lease.*", 0.4),
            new Breakpoint("PUT .*/_manifest.json", 0.9),
            new Breakpoint("PUT .*/_SUCCESS", 0.2),
            new Breakpoint("PUT .*/_retention", 0.7),
            new Breakpoint("DELETE .*/(_SUCCESS|_lease.*)", 0.4),
            new Breakpoint("PUT .*/_delta_log/.*", 0.6));

    private final SeededRandom random;
    private final boolean isScripted;
    private final double uniformProbability;
    private final double coordinationProbability;
    private final Map<SimulatedProcess, List<String>> pendingBreakpoints = new HashMap<>();

    /** {@code pattern} matches {@link ParkedRequest#toString}, and a round uses it with {@code probability}. */
    private record Breakpoint(String pattern, double probability) {}

    PreemptionPolicy(List<SimulatedProcess> processes, SeededRandom random) {
        this.random = random;
        isScripted = processes.stream().anyMatch(process -> process.command.breakpoint != null);
        boolean usesBreakpoints = random.nextBoolean(0.8);
        uniformProbability = usesBreakpoints ? 0.005 : random.selectElement(List.of(0.03, 0.3));
        coordinationProbability = usesBreakpoints ? 0 : 0.3;
        List<String> breakpoints = BREAKPOINTS.stream()
                .filter(breakpoint -> usesBreakpoints && random.nextBoolean(breakpoint.probability()))
                .map(Breakpoint::pattern)
                .toList();
        for (SimulatedProcess process : processes) {
            // A command that lacks some breakpoints runs to completion while the others are stalled.
            double inclusionProbability = random.nextBoolean(0.85) ? 1 : 0.3;
            pendingBreakpoints.put(
                    process,
                    new ArrayList<>(breakpoints.stream()
                            .filter(breakpoint -> random.nextBoolean(inclusionProbability))
                            .toList()));
        }
    }

    boolean shouldPreempt(SimulatedProcess process, ParkedRequest request) {
        if (isScripted) {
            return process.command.breakpoint != null && request.toString().matches(process.command.breakpoint);
        }
        return pendingBreakpoints.get(process).removeIf(request.toString()::matches)
                || random.nextBoolean(
                        uniformProbability + (request.isCoordinationWrite() ? coordinationProbability : 0));
    }
}
