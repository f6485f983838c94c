package org.tablehaul.sim.server;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.sim.Account;
import org.tablehaul.sim.Behaviour;
import org.tablehaul.sim.ByteBuilder;
import org.tablehaul.sim.Checksum;
import org.tablehaul.sim.Filter;
import org.tablehaul.sim.KeyRange;
import org.tablehaul.sim.Request;
import org.tablehaul.sim.Row;
import org.tablehaul.sim.Scan;
import org.tablehaul.sim.ServiceClock;
import org.tablehaul.sim.SimulatedTable;

/** Handles one Query Entities request. */
final class EntityQuery {
    private static final long NANOS_PER_SKIPPED_ROW = 100_000;
    private static final long MAX_PAGE_NANOS = 5_000_000_000L;
    /** The number of entities after which a long scan charges the rate limiter. */
    private static final int SLICE_SIZE = 1000;

    private final Account account;
    private final Behaviour behaviour;
    private final Request request;
    private final SimulatedTable table;
    private final Filter filter;
    private final EntityWriter writer;
    private final Behaviour.Latency latency;
    private final KeyRange range;
    private final Optional<EntityKey> resumeKey;
    private final int maxPageSize;
    private final long startNanos = System.nanoTime();
    private final List<Row> page = new ArrayList<>();
    private int scannedCount;
    private @Nullable Row lastRow;
    private @Nullable Row nextRow;

    EntityQuery(Account account, Request request, Grant grant) {
        this.account = account;
        this.request = request;
        behaviour = account.behaviour;
        latency = behaviour.readLatency;
        String filterText = request.getQueryParameters().getOrDefault("$filter", "");
        filter = FilterParser.parse(filterText);
        writer = new EntityWriter(request, behaviour.isCosmos);
        maxPageSize = account.parsePageSize(request);
        table = account.requireTable(request.getTableName());
        range = filter.computeKeyRange().intersectWith(grant.range());
        resumeKey = account.tokens.readResumeKey(request);
        boolean canSeek = filter.getRequiredComparisons()
                .anyMatch(term -> term.name().equals(EntityKey.PARTITION_KEY)
                        && !term.operator().equals("ne"));
        if (resumeKey.isEmpty()
                && !canSeek
                && (filterText.contains(EntityKey.PARTITION_KEY) || filterText.contains(EntityKey.ROW_KEY))) {
            account.statistics.fullScanCount.incrementAndGet();
        }
    }

    Reply executeQuery(ByteBuilder out) {
        try {
            if (behaviour.shouldRepeatTokens && resumeKey.isPresent()) {
                Reply reply = createResponse(out);
                ContinuationTokens.copyToken(request, reply);
                return reply;
            }
            return scanAndReply(out);
        } finally {
            ServiceClock.sleepUntil(startNanos + computeElapsedNanos());
        }
    }

    private Reply scanAndReply(ByteBuilder out) {
        int pageSize = behaviour.selectPageSize(maxPageSize);
        account.admitRequest(table, 0);
        Row firstRow = behaviour.isCosmos && filter.hasProperty(Entity.TIMESTAMP)
                ? null
                : openScan().readNextRow();
        if (firstRow == null) {
            behaviour.accountRateLimiter.consumeTokens(1);
            account.requestUnits.getTokenBucket(table).consumeTokens(RequestUnits.computeReadCost(0));
            return createResponse(out);
        }
        nextRow = firstRow;
        fillPage(pageSize);
        account.requestUnits.getTokenBucket(table).consumeTokens(RequestUnits.computeReadCost(scannedCount));
        Reply reply = createResponse(out);
        if (nextRow != null) {
            addToken(reply, nextRow.getKey(), account.tokens.generateSerial(pageSize));
        }
        ServiceClock.sleepUntil(startNanos + computeElapsedNanos());
        return reply;
    }

    /** Opens a scan at the first row that has not been examined. */
    private Scan openScan() {
        return new Scan(table, range, behaviour.order, nextRow == null ? resumeKey : Optional.of(nextRow.getKey()));
    }

    private void fillPage(int pageSize) {
        while (scanSlice(pageSize)) {
            ServiceClock.sleepUntil(startNanos + computeElapsedNanos());
            if (behaviour.accountRateLimiter.isExhausted()) {
                return;
            }
        }
    }

    /** Scans up to {@link #SLICE_SIZE} rows under the read lock, and returns whether the page continues. */
    private boolean scanSlice(int pageSize) {
        int initialCount = scannedCount;
        table.lock.readLock().lock();
        try {
            Scan scan = openScan();
            for (nextRow = scan.readNextRow();
                    nextRow != null && page.size() < pageSize && hasTimeLeft();
                    nextRow = scan.readNextRow()) {
                if (scannedCount - initialCount == SLICE_SIZE) {
                    return true;
                }
                scannedCount++;
                lastRow = nextRow;
                if (filter.matches(nextRow::getProperty)) {
                    page.add(nextRow);
                }
            }
            return false;
        } finally {
            table.lock.readLock().unlock();
            behaviour.accountRateLimiter.consumeTokens(Math.max(1, scannedCount - initialCount));
            account.statistics.scannedCount.addAndGet(scannedCount - initialCount);
        }
    }

    private boolean isPartitionStart(EntityKey key) {
        return !lastRow.getKey().partitionKey().equals(key.partitionKey());
    }

    private boolean hasTimeLeft() {
        return scannedCount == 0 || (scannedCount < behaviour.scanLimit && computeElapsedNanos() < MAX_PAGE_NANOS);
    }

    private long computeElapsedNanos() {
        long nanos = latency.computeNanos(page.size());
        return latency.computeNanos(1) == 0 ? 0 : nanos + (scannedCount - page.size()) * NANOS_PER_SKIPPED_ROW;
    }

    private void addToken(Reply reply, EntityKey key, long serial) {
        if (behaviour.isCosmos) {
            account.tokens.addCosmosToken(request, reply, key, serial);
        } else if (behaviour.shouldOmitRowKeys
                && behaviour.order == Behaviour.Order.SORTED
                && lastRow != null
                && isPartitionStart(key)) {
            account.tokens.addPartitionToken(request, reply, key.partitionKey(), serial);
        } else {
            account.tokens.addKeyToken(request, reply, key, serial);
        }
    }

    private Reply createResponse(ByteBuilder out) {
        if (behaviour.order == Behaviour.Order.SHUFFLED) {
            page.sort(Comparator.comparingLong(row -> Checksum.of(row.getKey())));
        }
        String metadata = account.formatMetadata(request, table.getName());
        out.add(behaviour.isCosmos ? "{\"value\":[" : "{" + metadata + ",\"value\":[");
        for (int i = 0; i < page.size(); i++) {
            writer.writeEntity(page.get(i), (i == 0 ? out : out.add(',')).add('{'));
            out.add('}');
        }
        account.statistics.returnedCount.addAndGet(page.size());
        return Reply.createJson(200, out.add(behaviour.isCosmos ? "]," + metadata + "}" : "]}"));
    }
}
