package org.tablehaul.scan;

import java.util.List;
import java.util.Optional;
import org.tablehaul.client.Query;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.ratelimit.RequestCost;
import org.tablehaul.scan.Cursor.OpenQuery;
import org.tablehaul.scan.PageRequest.Purpose;
import org.tablehaul.scan.Segment.Lookahead;

/** Builds the requests of one scan. */
record PageRequestFactory(Query query, UserFilter filter) {
    private static final List<String> KEYS_ONLY = List.of(EntityKey.PARTITION_KEY, EntityKey.ROW_KEY);

    PageRequest createReadRequest(Segment segment) {
        OpenQuery openQuery = segment.cursor.open();
        int pageSize = openQuery == null ? segment.getPageSize() : openQuery.pageSize();
        return new PageRequest(
                Purpose.READ,
                new Query(query.table(), filter.buildRangeFilter(segment.getQueryRange()), query.select(), pageSize),
                Optional.ofNullable(openQuery).map(OpenQuery::token),
                estimateCost(segment, pageSize),
                segment.pageSizer.estimateMemoryBytes(pageSize));
    }

    PageRequest createKeyRequest(Lookahead lookahead, PageSizer keySizer) {
        return new PageRequest(
                lookahead.probe == null ? Purpose.SAMPLE : Purpose.PROBE,
                new Query(query.table(), filter.buildKeyFilter(lookahead.range), KEYS_ONLY, lookahead.pageSize),
                lookahead.token,
                RequestCost.of(query.table(), lookahead.unreadRange.from().partitionKey(), lookahead.pageSize),
                keySizer.estimateMemoryBytes(lookahead.pageSize));
    }

    RequestCost estimateCost(Segment segment, int pageSize) {
        return filter.hasResidualPredicate()
                ? RequestCost.ofFilteredRead(query.table(), segment.getCurrentPartition(), segment.expectedReadSeconds)
                : RequestCost.of(query.table(), segment.getCurrentPartition(), pageSize);
    }
}
