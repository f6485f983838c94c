package org.tablehaul.scan;

import java.util.Optional;
import org.tablehaul.client.ContinuationToken;
import org.tablehaul.client.Query;
import org.tablehaul.ratelimit.RequestCost;

/**
 * One page to fetch.
 *
 * @param memoryBytes how much memory to reserve before the request is sent
 */
record PageRequest(
        Purpose purpose, Query query, Optional<ContinuationToken> token, RequestCost cost, long memoryBytes) {
    enum Purpose {
        /** Entities for the scan's caller. */
        READ,
        /** A page of keys without the filter, to measure their order and spacing. */
        SAMPLE,
        /** One key, to test whether any key follows a candidate split point. */
        PROBE
    }
}
