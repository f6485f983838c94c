package org.tablehaul.simulation;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Commands that ran concurrently and have all exited.
 *
 * @param initialSnapshots the snapshots that existed at {@code startTime}
 * @param publishedSnapshots the snapshots that the commands published, including those that were then deleted
 */
public record Round(
        Instant startTime,
        List<Command> commands,
        List<SnapshotRecord> initialSnapshots,
        List<SnapshotRecord> publishedSnapshots) {
    public boolean isContended() {
        return commands.size() > 1;
    }

    public List<Command> getSuccessfulCommands(String commandName) {
        return commands.stream()
                .filter(command -> command.hasName(commandName) && command.hasSucceeded())
                .toList();
    }

    /** Every snapshot that existed at some time in the round, grouped by table and format, newest first. */
    public Collection<List<SnapshotRecord>> groupBySeries() {
        return Stream.concat(initialSnapshots.stream(), publishedSnapshots.stream())
                .sorted(SnapshotRecord.NEWEST_FIRST)
                .collect(Collectors.groupingBy(snapshot -> snapshot.table + " " + snapshot.format))
                .values();
    }
}
