package org.tablehaul.cli.option;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.tablehaul.base.Failure;
import org.tablehaul.snapshot.retention.KeepRules;
import org.tablehaul.snapshot.retention.RetentionPolicy;
import picocli.CommandLine.Option;

/** Options for the retention rules. */
public final class RetentionOptions {
    @Option(
            names = "--keep",
            paramLabel = "N",
            order = 25,
            description =
                    "Keep the newest N snapshots of each export. A snapshot stays if any --keep option keeps it. Default: keep all.")
    @Nullable
    Integer keepLastCount;

    @Option(
            names = "--keep-within",
            paramLabel = "TIME",
            order = 25,
            description = "Keep every snapshot that is at most this much older than the newest, such as 14d.")
    @Nullable
    Duration keepWithinDuration;

    @Option(
            names = "--keep-daily",
            paramLabel = "N",
            order = 25,
            description = "Keep the newest snapshot of each of the last N UTC days that have one.")
    @Nullable
    Integer keepDailyCount;

    @Option(
            names = "--keep-weekly",
            paramLabel = "N",
            order = 25,
            description = "As --keep-daily, for weeks from Monday to Sunday.")
    @Nullable
    Integer keepWeeklyCount;

    @Option(names = "--keep-monthly", paramLabel = "N", order = 25, description = "As --keep-daily, for months.")
    @Nullable
    Integer keepMonthlyCount;

    @Option(names = "--keep-yearly", paramLabel = "N", order = 25, description = "As --keep-daily, for years.")
    @Nullable
    Integer keepYearlyCount;

    @Option(
            names = "--allow-shrink",
            order = 25,
            description = "Also delete a snapshot that is held because its table has since shrunk to under half.")
    boolean allowShrink;

    /** Returns empty if no rule is given, which keeps every snapshot. */
    public Optional<RetentionPolicy> toRetention() {
        Map<KeepRules.Period, Integer> countsByPeriod = new EnumMap<>(KeepRules.Period.class);
        validateCount("--keep-daily", keepDailyCount)
                .ifPresent(count -> countsByPeriod.put(KeepRules.Period.DAILY, count));
        validateCount("--keep-weekly", keepWeeklyCount)
                .ifPresent(count -> countsByPeriod.put(KeepRules.Period.WEEKLY, count));
        validateCount("--keep-monthly", keepMonthlyCount)
                .ifPresent(count -> countsByPeriod.put(KeepRules.Period.MONTHLY, count));
        validateCount("--keep-yearly", keepYearlyCount)
                .ifPresent(count -> countsByPeriod.put(KeepRules.Period.YEARLY, count));
        if (keepWithinDuration != null && keepWithinDuration.isZero()) {
            throw Failure.usage("--keep-within must be greater than 0");
        } else if (keepLastCount == null && keepWithinDuration == null && countsByPeriod.isEmpty()) {
            return Optional.empty();
        }
        KeepRules rules = new KeepRules(
                validateCount("--keep", keepLastCount).orElse(0),
                keepWithinDuration == null ? Duration.ZERO : keepWithinDuration,
                countsByPeriod);
        return Optional.of(new RetentionPolicy(rules, allowShrink));
    }

    private static Optional<Integer> validateCount(String option, @Nullable Integer value) {
        return Optional.ofNullable(value)
                .map(count -> OptionValues.requireInRange(option, count, 1, Integer.MAX_VALUE));
    }
}
