package org.tablehaul.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The history of one seed, for the failure message, and event counts over all seeds. */
public final class EventLog {
    private static final int MAX_LINES_SHOWN = Integer.getInteger("simulation.history", 80);

    private final List<String> lines = new ArrayList<>();
    private final Map<String, Integer> eventCounts;

    EventLog(Map<String, Integer> eventCounts) {
        this.eventCounts = eventCounts;
    }

    void addLines(String text) {
        text.lines().forEach(lines::add);
    }

    public void countEvent(String event) {
        eventCounts.merge(event, 1, Integer::sum);
    }

    public void addEvent(String event, Object detail) {
        countEvent(event);
        addLines("> " + event + ": " + detail);
    }

    String formatRecentHistory() {
        return String.join("\n", lines.subList(Math.max(0, lines.size() - MAX_LINES_SHOWN), lines.size()));
    }
}
