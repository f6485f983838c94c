package org.tablehaul.client;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.tablehaul.base.Failure;

/** One attempt failed with a transient error. If it was a write, it may have been applied. */
public final class RetryableException extends Failure {
    /** The cause of the failure. */
    public enum Reason {
        /** The service throttled the request: 503, or 500 OperationTimedOut. */
        THROTTLED,
        /** The table's provisioned throughput is exhausted: 429. */
        OVER_QUOTA,
        /** The request conflicted with a concurrent write to the same entity: 449. */
        CONTENDED,
        /** Any other server error, a timeout, a closed connection or a truncated body. */
        BROKEN,
        /** The host has never responded to this process, so the endpoint may be wrong. */
        NEVER_REACHED
    }

    private final Reason reason;
    private final Duration retryAfter;

    public RetryableException(Reason reason, String message, Duration retryAfter, @Nullable Throwable cause) {
        super(Failure.Kind.TEMPORARY, message, cause);
        this.reason = reason;
        this.retryAfter = retryAfter;
    }

    public RetryableException(Reason reason, String message) {
        this(reason, message, Duration.ZERO, null);
    }

    public Reason getReason() {
        return reason;
    }

    public boolean isThrottling() {
        return reason == Reason.THROTTLED || reason == Reason.OVER_QUOTA;
    }

    /** Returns false if the response shows that the service did not apply the request. */
    public boolean mayHaveApplied() {
        return reason != Reason.OVER_QUOTA && reason != Reason.CONTENDED;
    }

    /** Returns the minimum delay that the service requested; usually zero. */
    public Duration getRetryAfter() {
        return retryAfter;
    }
}
