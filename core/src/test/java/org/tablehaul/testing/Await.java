package org.tablehaul.testing;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.tablehaul.util.Sleeper;

/** Polls a condition, so that tests need no fixed sleep. */
public final class Await {
    private Await() {}

    public static void waitUntil(String description, BooleanSupplier condition) {
        long deadlineNanos = System.nanoTime() + Duration.ofMinutes(3).toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new AssertionError("timed out waiting until " + description);
            }
            Sleeper.sleepMillis(2);
        }
    }
}
