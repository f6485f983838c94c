package org.tablehaul.util;

import java.time.Duration;

/** Receives the retries of the requests that share one {@link Counters}. Any thread may call it. */
public interface RetryListener {
    RetryListener NONE = new RetryListener() {};

    /**
     * A failed attempt that will be repeated.
     *
     * @param operation a description of the request, such as "reading table Orders"
     * @param attemptNumber the number of the failed attempt, starting at 1
     * @param delay the backoff before the next attempt
     */
    record Retry(String operation, int attemptNumber, Duration delay, boolean isThrottled, String errorMessage) {}

    /** Called before the backoff. */
    default void onRetry(Retry retry) {}

    /** Called when a request succeeds after at least one retry. */
    default void onRecovery(String operation, int attemptCount) {}
}
