package org.tablehaul.scan;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.tablehaul.client.ContinuationToken;
import org.tablehaul.client.Query;
import org.tablehaul.util.Json;

/**
 * The position of a skip scan, which seeks from partition to partition. It is passed and checkpointed as a
 * continuation token.
 *
 * @param done the last completed partition; null before the first
 * @param partition the next partition, once it has been found
 * @param token the service's continuation token within this step
 * @param pageSize the page size of the query that {@code token} belongs to
 */
record SkipScanPosition(
        Step step,
        @Nullable String done,
        @Nullable String partition,
        @Nullable ContinuationToken token,
        int pageSize) {
    static final SkipScanPosition FIRST = createAfterPartition(null);

    /** The service's own tokens never have a colon at this offset. */
    private static final String PREFIX = "hop:";

    enum Step {
        /** Queries the first keys after the completed partitions. */
        FIND,

        /** Verifies that no partition precedes the one that was found. */
        CHECK,

        /** Reads that partition's RowKey range. */
        READ,

        /** Reads all remaining partitions with one ordinary query. */
        SCAN
    }

    /** Decodes {@code token}, or returns empty if the service issued it. */
    static Optional<SkipScanPosition> of(ContinuationToken token) {
        String text = token.nextPartitionKey();
        return text.startsWith(PREFIX)
                ? Optional.of(Json.read(text.substring(PREFIX.length()), SkipScanPosition.class, "a checkpoint"))
                : Optional.empty();
    }

    ContinuationToken toToken() {
        return new ContinuationToken(PREFIX + Json.write(this), null);
    }

    SkipScanPosition withStep(Step nextStep, @Nullable String nextPartition) {
        return new SkipScanPosition(nextStep, done, nextPartition, null, 0);
    }

    SkipScanPosition withToken(ContinuationToken nextToken, Query sentQuery) {
        return new SkipScanPosition(step, done, partition, nextToken, sentQuery.pageSize());
    }

    static SkipScanPosition createAfterPartition(@Nullable String completedPartition) {
        return new SkipScanPosition(Step.FIND, completedPartition, null, null, 0);
    }
}
