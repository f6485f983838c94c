package org.tablehaul.sim;

import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The service's request counters. They are updated before the response is sent. */
public final class Statistics {
    public final AtomicLong requestCount = new AtomicLong();
    final AtomicLong throttledCount = new AtomicLong();
    public final AtomicLong faultCount = new AtomicLong();
    public final AtomicLong scannedCount = new AtomicLong();
    public final AtomicLong returnedCount = new AtomicLong();
    final AtomicLong writtenCount = new AtomicLong();
    final AtomicLong deletedCount = new AtomicLong();
    public final AtomicLong fullScanCount = new AtomicLong();
    public final Gauge inFlightGauge = new Gauge();
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();

    Statistics() {}

    public long getRequestCount() {
        return requestCount.get();
    }

    /** Returns the number of requests that a rate limit rejected, excluding injected faults. */
    public long getThrottledCount() {
        return throttledCount.get();
    }

    /** Returns the number of requests with an injected fault. */
    public long getFaultCount() {
        return faultCount.get();
    }

    public long getScannedCount() {
        return scannedCount.get();
    }

    /** Returns the number of entities in responses, including responses that were then truncated. */
    public long getReturnedCount() {
        return returnedCount.get();
    }

    public long getWrittenCount() {
        return writtenCount.get();
    }

    public long getDeletedCount() {
        return deletedCount.get();
    }

    /** Returns the number of queries whose filter names a key, but in a form that the service cannot seek by. */
    public long getFullScanCount() {
        return fullScanCount.get();
    }

    public int getMaxInFlight() {
        return inFlightGauge.maxCount.get();
    }

    /** Returns the protocol violations, such as a token sent with another query, and any exception in a hook. */
    public List<String> getViolations() {
        return List.copyOf(violations);
    }

    public void reset() {
        Stream.of(
                        requestCount,
                        throttledCount,
                        faultCount,
                        scannedCount,
                        returnedCount,
                        writtenCount,
                        deletedCount,
                        fullScanCount)
                .forEach(counter -> counter.set(0));
        inFlightGauge.maxCount.set(0);
        violations.clear();
    }

    public void recordViolation(String description) {
        violations.add(description);
    }

    /** Records a violation, and returns the error with which the service rejects it. */
    public ErrorResponseException rejectViolation(String code, String description) {
        recordViolation(description);
        return new ErrorResponseException(400, code, description);
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%d requests (%d throttled, %d faults), %d scanned, %d returned, %d written, %d deleted, %d violations",
                getRequestCount(),
                getThrottledCount(),
                getFaultCount(),
                getScannedCount(),
                getReturnedCount(),
                getWrittenCount(),
                getDeletedCount(),
                violations.size());
    }

    /** Tracks the maximum number of concurrent requests. */
    public static final class Gauge {
        private final AtomicInteger currentCount = new AtomicInteger();
        private final AtomicInteger maxCount = new AtomicInteger();

        public <T> T trackRequest(Supplier<T> action) {
            maxCount.accumulateAndGet(currentCount.incrementAndGet(), Math::max);
            try {
                return action.get();
            } finally {
                currentCount.decrementAndGet();
            }
        }
    }
}
