package org.tablehaul.util;

import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** Parses and formats durations in the units of the command line. */
public final class Durations {
    private Durations() {}

    /** Formats a duration in its two largest units, such as 4.5s, 3m10s or 10d4h. */
    public static String format(Duration duration) {
        if (duration.toMinutes() == 0) {
            return Math.round(duration.toMillis() / 100.0) / 10.0 + "s";
        }
        if (duration.toDays() > 1) {
            return duration.toDays() + "d" + duration.toHoursPart() + "h";
        }
        return duration.toHours() == 0
                ? duration.toMinutes() + "m" + duration.toSecondsPart() + "s"
                : duration.toHours() + "h" + duration.toMinutesPart() + "m";
    }

    /** Parses an optionally signed integer {@code amount} and a {@code unit} of ms, s, m, h or d. */
    public static Duration of(String amount, String unit) {
        return Duration.of(
                Long.parseLong(amount),
                switch (unit) {
                    case "ms" -> ChronoUnit.MILLIS;
                    case "s" -> ChronoUnit.SECONDS;
                    case "m" -> ChronoUnit.MINUTES;
                    case "h" -> ChronoUnit.HOURS;
                    case "d" -> ChronoUnit.DAYS;
                    default -> throw new IllegalArgumentException(unit + " is not a time unit");
                });
    }
}
