package org.tablehaul.ratelimit;

/**
 * Estimates the capacity for more parallel work, since splitting a key range costs requests. A <em>stream</em> is a
 * series of sequential requests.
 */
public interface CapacityEstimator {
    /** Returns how many streams of requests with this {@code cost} the table can serve, including a few spare ones. */
    int estimateMaxStreams(RequestCost cost);

    /** Whether one more stream in {@code partition} could run concurrently with its existing streams. */
    boolean hasPartitionCapacity(String table, String partition);
}
