package org.tablehaul.sim.server;

/** A token bucket whose balance may become negative. It admits requests only while the balance is not negative. */
public final class ServiceRateLimiter {
    private static final long BURST_NANOS = 1_000_000_000;

    private final int tokensPerSecond;
    /** The {@link System#nanoTime} value up to which the tokens have been consumed. */
    private long consumedUntilNanos = System.nanoTime();

    public ServiceRateLimiter(int tokensPerSecond) {
        this.tokensPerSecond = tokensPerSecond;
    }

    public synchronized boolean isExhausted() {
        return consumedUntilNanos - System.nanoTime() > 0;
    }

    /** Consumes {@code tokenCount} tokens unless the bucket is exhausted, and returns whether it did. */
    public synchronized boolean tryConsumeTokens(long tokenCount) {
        if (isExhausted()) {
            return false;
        }
        consumeTokens(tokenCount);
        return true;
    }

    public synchronized void consumeTokens(long tokenCount) {
        if (tokensPerSecond > 0) {
            consumedUntilNanos = Math.max(System.nanoTime() - BURST_NANOS, consumedUntilNanos)
                    + tokenCount * 1_000_000_000 / tokensPerSecond;
        }
    }
}
