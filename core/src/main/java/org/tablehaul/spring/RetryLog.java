package org.tablehaul.spring;

import java.time.Duration;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.event.Level;
import org.tablehaul.util.RetryListener.Retry;
import org.tablehaul.util.Secrets;

/**
 * Logs the retries of one reader or writer: at most one at WARN in each {@link #WARNING_INTERVAL}, and the others at
 * DEBUG. No exception is passed to the logger, because the message of a cause may contain a URL with a SAS. Thread-safe.
 */
final class RetryLog {
    static final Duration WARNING_INTERVAL = Duration.ofSeconds(30);

    private final Logger logger;
    private final String account;
    private final LongSupplier nanoClock;
    private long nextWarningNanos;
    private long retryCount;
    private long throttledCount;
    private boolean isRecoveryPending;

    RetryLog(Logger logger, String account, LongSupplier nanoClock) {
        this.logger = logger;
        this.account = account;
        this.nanoClock = nanoClock;
        nextWarningNanos = nanoClock.getAsLong();
    }

    synchronized void logRetry(Retry retry) {
        retryCount++;
        throttledCount += retry.isThrottled() ? 1 : 0;
        Level level = Level.DEBUG;
        long nowNanos = nanoClock.getAsLong();
        if (nowNanos - nextWarningNanos >= 0) {
            nextWarningNanos = nowNanos + WARNING_INTERVAL.toNanos();
            isRecoveryPending = true;
            level = Level.WARN;
        }
        logger.atLevel(level)
                .log(
                        "Account {}: attempt {} at {} {}, retrying in {} ms (retries: {}, throttled: {}): {}",
                        account,
                        retry.attemptNumber(),
                        retry.operation(),
                        retry.isThrottled() ? "was throttled" : "failed",
                        retry.delay().toMillis(),
                        retryCount,
                        throttledCount,
                        Secrets.redact(retry.errorMessage()).replaceAll("\\p{Cc}", " "));
    }

    /** Logs only the first recovery after each warning. */
    synchronized void logRecovery(String operation, int attemptCount) {
        if (isRecoveryPending) {
            isRecoveryPending = false;
            logger.info("Account {}: {} succeeded at attempt {}", account, operation, attemptCount);
        }
    }

    /** Logs the totals, if there was a retry, and resets them. */
    synchronized void logSummary(String table) {
        if (retryCount > 0) {
            logger.info(
                    "Account {}: closed table {} (retries: {}, throttled: {})",
                    account,
                    table,
                    retryCount,
                    throttledCount);
        }
        retryCount = 0;
        throttledCount = 0;
    }
}
