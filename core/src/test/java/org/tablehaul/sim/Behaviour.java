package org.tablehaul.sim;

import java.time.Duration;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.tablehaul.sim.server.ServiceRateLimiter;

/** The service's paging, latency and limits. The defaults are no latency, full pages and no rate limit. */
public final class Behaviour {
    /** The order of query results. Each order is stable, so continuation tokens return every entity once. */
    public enum Order {
        SORTED,
        /** No order, even inside a page. */
        SHUFFLED,
        /** Four consecutive sorted runs, each with a quarter of the keys from the entire range. */
        SORTED_AT_FIRST
    }

    /** The duration of a request. */
    public record Latency(Duration base, Duration perEntity) {
        public static final Latency NONE = new Latency(Duration.ZERO, Duration.ZERO);

        public long computeNanos(long entityCount) {
            return base.toNanos() + perEntity.toNanos() * entityCount;
        }
    }

    private volatile Random random = new Random(0);
    private final AtomicInteger remainingEmptyPages = new AtomicInteger();
    private final AtomicInteger remainingCreateRejections = new AtomicInteger();
    private volatile double shortPageRate;
    private volatile double emptyPageRate;
    public volatile Latency readLatency = Latency.NONE;
    public volatile Latency writeLatency = Latency.NONE;
    public volatile int scanLimit = Integer.MAX_VALUE;
    public volatile boolean shouldOmitRowKeys;
    public volatile boolean shouldRepeatTokens;
    public volatile boolean usesUtf8Tokens;
    public volatile Order order = Order.SORTED;
    public volatile boolean isCosmos;
    public volatile boolean reportsBatchIndexes = true;
    public volatile String batchLineEnd = "\r\n";
    public volatile ServiceRateLimiter accountRateLimiter = new ServiceRateLimiter(0);
    public volatile int requestUnits;

    Behaviour() {}

    /** Seeds every random choice, faults included. */
    public Behaviour seed(long seed) {
        random = new Random(seed);
        return this;
    }

    /**
     * Sets the read latency. Unless both durations are zero, a scan also skips only 10,000 non-matching entities per
     * second, and ends a page after 5 s.
     */
    public Behaviour latency(Duration base, Duration perEntity) {
        readLatency = new Latency(base, perEntity);
        return this;
    }

    /** Sets 10 ms per request and 0.11 ms per entity, which is 120 ms per page. */
    public Behaviour realisticLatency() {
        return latency(Duration.ofMillis(10), Duration.ofNanos(110_000));
    }

    public Behaviour writeLatency(Duration base, Duration perEntity) {
        writeLatency = new Latency(base, perEntity);
        return this;
    }

    /**
     * Ends a page after {@code entityCount} entities were scanned, matching or not. It simulates the 5 s limit without
     * a delay.
     */
    public Behaviour scanLimit(int entityCount) {
        scanLimit = entityCount;
        return this;
    }

    /** Truncates the fraction {@code rate} of pages to a random length. */
    public Behaviour shortPages(double rate) {
        shortPageRate = rate;
        return this;
    }

    /** Makes the fraction {@code rate} of pages empty, each with a new continuation token. */
    public Behaviour emptyPages(double rate) {
        emptyPageRate = rate;
        return this;
    }

    public Behaviour nextPagesEmpty(int pageCount) {
        remainingEmptyPages.set(pageCount);
        return this;
    }

    /** Omits NextRowKey whenever the next page starts a partition. */
    public Behaviour tokensWithoutRowKey(boolean isEnabled) {
        shouldOmitRowKeys = isEnabled;
        return this;
    }

    /** Answers every request that has a token with an empty page and the same token. */
    public Behaviour stuckTokens(boolean isEnabled) {
        shouldRepeatTokens = isEnabled;
        return this;
    }

    /**
     * Encodes tokens as Azurite does: only the next key in UTF-8, where a lone surrogate becomes U+FFFD. Such a token
     * is valid for any $top and $select.
     */
    public Behaviour utf8Tokens(boolean isEnabled) {
        usesUtf8Tokens = isEnabled;
        return this;
    }

    public Behaviour order(Order resultOrder) {
        order = resultOrder;
        return this;
    }

    /**
     * Simulates Cosmos DB for Table: unordered results, no match for a filter that names Timestamp, reserved property
     * names, no MERGE or PATCH, and LF in batch responses.
     */
    public Behaviour cosmos() {
        isCosmos = true;
        return order(Order.SHUFFLED).batchLineEnd("\n");
    }

    /**
     * Limits each table to {@code unitsPerSecond} request units, beyond which it returns 429; 0 for no limit. A write
     * costs 10 units per entity, and a read 2 units plus 0.2 per entity scanned.
     */
    public Behaviour requestUnits(int unitsPerSecond) {
        requestUnits = unitsPerSecond;
        return this;
    }

    /**
     * Sets whether the error of a batch with several operations includes the index of the failed operation. The error
     * of a single-operation batch never does.
     */
    public Behaviour batchIndexes(boolean isEnabled) {
        reportsBatchIndexes = isEnabled;
        return this;
    }

    /** Sets the terminator of the MIME lines in a batch response. The nested responses keep CRLF. */
    public Behaviour batchLineEnd(String lineEnd) {
        batchLineEnd = lineEnd;
        return this;
    }

    /** Answers the next {@code requestCount} Create Table requests with 409 TableBeingDeleted. */
    public Behaviour tableBeingDeleted(int requestCount) {
        remainingCreateRejections.set(requestCount);
        return this;
    }

    /**
     * Limits the entities scanned or written per second; 0 for no limit. The token bucket starts empty, and its
     * capacity is one second's tokens.
     */
    public Behaviour accountRateLimit(int entitiesPerSecond) {
        accountRateLimiter = new ServiceRateLimiter(entitiesPerSecond);
        return this;
    }

    public Random getRandom() {
        return random;
    }

    /** Returns the maximum number of items in the next page; 0 for an empty page. */
    public int selectPageSize(int maxPageSize) {
        if (tryDecrement(remainingEmptyPages) || (emptyPageRate > 0 && random.nextDouble() < emptyPageRate)) {
            return 0;
        }
        return shortPageRate > 0 && random.nextDouble() < shortPageRate ? 1 + random.nextInt(maxPageSize) : maxPageSize;
    }

    public boolean shouldRejectCreate() {
        return tryDecrement(remainingCreateRejections);
    }

    static boolean tryDecrement(AtomicInteger remainingCount) {
        return remainingCount.getAndUpdate(count -> Math.max(0, count - 1)) > 0;
    }
}
