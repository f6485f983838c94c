package org.tablehaul.util;

import org.tablehaul.base.Failure;

/** Sleeping, for code that treats an interrupt as a request to stop. */
public final class Sleeper {
    private Sleeper() {}

    public static void sleepMillis(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.stopped();
        }
    }
}
