package org.tablehaul.simulation;

import java.time.Duration;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * The {@code --keep} options as the manual defines them, computed without the product's code. A value of 0 means that
 * the option is not set.
 */
public record RetentionPolicy(
        int lastCount, int withinDays, int dailyCount, int weeklyCount, int monthlyCount, int yearlyCount) {
    public static final RetentionPolicy NONE = new RetentionPolicy(0, 0, 0, 0, 0, 0);
    public static final RetentionPolicy NEWEST_ONLY = new RetentionPolicy(1, 0, 0, 0, 0, 0);

    static RetentionPolicy createRandom(SeededRandom random) {
        return switch (random.nextInt(7)) {
            case 0, 1, 2 -> NEWEST_ONLY;
            case 3 -> new RetentionPolicy(2 + random.nextInt(2), 0, 0, 0, 0, 0);
            case 4 -> new RetentionPolicy(0, 1 + random.nextInt(5), 0, 0, 0, 0);
            case 5 -> new RetentionPolicy(0, 0, 2, 2, 2, 0);
            default -> new RetentionPolicy(1, 2, 2, 0, 2, 2);
        };
    }

    /** Empty if {@code command} has no {@code --keep} option. */
    public static Optional<RetentionPolicy> from(Command command) {
        ToIntFunction<String> parser = option ->
                Integer.parseInt(command.findOption(option).orElse("0").replace("d", ""));
        return Optional.of(new RetentionPolicy(
                        parser.applyAsInt("--keep"),
                        parser.applyAsInt("--keep-within"),
                        parser.applyAsInt("--keep-daily"),
                        parser.applyAsInt("--keep-weekly"),
                        parser.applyAsInt("--keep-monthly"),
                        parser.applyAsInt("--keep-yearly")))
                .filter(policy -> !policy.equals(NONE));
    }

    List<String> toOptions() {
        return Stream.of(
                        "--keep=" + lastCount,
                        "--keep-within=" + withinDays + "d",
                        "--keep-daily=" + dailyCount,
                        "--keep-weekly=" + weeklyCount,
                        "--keep-monthly=" + monthlyCount,
                        "--keep-yearly=" + yearlyCount)
                .filter(option -> !option.matches(".*=0d?"))
                .toList();
    }

    /** Returns the snapshots in {@code snapshotsNewestFirst} that at least one option retains. */
    public Set<SnapshotRecord> selectRetained(List<SnapshotRecord> snapshotsNewestFirst) {
        Set<SnapshotRecord> retainedSnapshots =
                new HashSet<>(snapshotsNewestFirst.subList(0, Math.min(lastCount, snapshotsNewestFirst.size())));
        snapshotsNewestFirst.stream()
                .filter(snapshot -> withinDays > 0
                        && !snapshot.scanStart.isBefore(
                                snapshotsNewestFirst.get(0).scanStart.minus(Duration.ofDays(withinDays))))
                .forEach(retainedSnapshots::add);
        retainedSnapshots.addAll(selectNewestPerPeriod(snapshotsNewestFirst, dailyCount, day -> day));
        retainedSnapshots.addAll(selectNewestPerPeriod(
                snapshotsNewestFirst, weeklyCount, day -> Math.floorDiv(day.toEpochDay() + 3, 7)));
        retainedSnapshots.addAll(selectNewestPerPeriod(snapshotsNewestFirst, monthlyCount, YearMonth::from));
        retainedSnapshots.addAll(selectNewestPerPeriod(snapshotsNewestFirst, yearlyCount, LocalDate::getYear));
        return retainedSnapshots;
    }

    private static List<SnapshotRecord> selectNewestPerPeriod(
            List<SnapshotRecord> snapshotsNewestFirst, int periodCount, Function<LocalDate, Object> periodFunction) {
        Map<Object, SnapshotRecord> newestByPeriod = new LinkedHashMap<>();
        snapshotsNewestFirst.forEach(snapshot -> newestByPeriod.putIfAbsent(
                periodFunction.apply(LocalDate.ofInstant(snapshot.scanStart, ZoneOffset.UTC)), snapshot));
        return newestByPeriod.values().stream().limit(periodCount).toList();
    }
}
