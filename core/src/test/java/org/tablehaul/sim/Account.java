package org.tablehaul.sim;

import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.tablehaul.sim.server.ContinuationTokens;
import org.tablehaul.sim.server.Reply;
import org.tablehaul.sim.server.RequestUnits;

/** The tables and settings that all requests share. */
public final class Account {
    public final String name;
    public final Behaviour behaviour;
    public final RequestUnits requestUnits;
    public final Statistics statistics;
    public final ServiceClock clock;
    public final ContinuationTokens tokens;
    private final Map<String, SimulatedTable> tables = new ConcurrentSkipListMap<>();

    Account(String name) {
        this.name = name;
        behaviour = new Behaviour();
        requestUnits = new RequestUnits(behaviour);
        statistics = new Statistics();
        clock = new ServiceClock();
        tokens = new ContinuationTokens(statistics, behaviour);
    }

    private Account(Account sourceAccount) {
        name = sourceAccount.name;
        behaviour = sourceAccount.behaviour;
        requestUnits = sourceAccount.requestUnits;
        statistics = sourceAccount.statistics;
        clock = sourceAccount.clock;
        tokens = sourceAccount.tokens;
    }

    /** Returns an account that shares all settings and statistics with this one, and has a copy of each table. */
    public Account copyTables() {
        Account accountCopy = new Account(this);
        tables.forEach((key, table) -> accountCopy.tables.put(key, table.copy()));
        return accountCopy;
    }

    /** Returns the key that tables are indexed and sorted by. Only Cosmos DB's table names are case-sensitive. */
    public static String toSortKey(String tableName) {
        return tableName.toLowerCase(Locale.ROOT) + '\1' + tableName;
    }

    public Collection<SimulatedTable> getTables() {
        return tables.values();
    }

    Optional<SimulatedTable> findTable(String tableName) {
        return Optional.ofNullable(tables.get(toSortKey(tableName)))
                .or(() -> getTables().stream()
                        .filter(candidate ->
                                !behaviour.isCosmos && candidate.getName().equalsIgnoreCase(tableName))
                        .findFirst());
    }

    public SimulatedTable requireTable(String tableName) {
        Limits.checkTableName(tableName);
        return findTable(tableName)
                .orElseThrow(
                        () -> new ErrorResponseException(404, "TableNotFound", "The table specified does not exist."));
    }

    public synchronized SimulatedTable createTable(String tableName, GeneratedEntities contents, @Nullable Sink sink) {
        if (findTable(tableName).isPresent()) {
            throw new ErrorResponseException(409, "TableAlreadyExists", "The table specified already exists.");
        }
        SimulatedTable createdTable = new SimulatedTable(tableName, contents, clock, sink);
        tables.put(toSortKey(tableName), createdTable);
        return createdTable;
    }

    public void dropTable(String tableName) {
        tables.remove(toSortKey(findTable(tableName)
                .orElseThrow(ErrorResponseException::createNotFound)
                .getName()));
    }

    /**
     * Charges {@code unitCount} request units, or throttles the request if the account or {@code table} is over its
     * rate limit.
     */
    public void admitRequest(SimulatedTable table, long unitCount) {
        if (behaviour.accountRateLimiter.isExhausted()
                || !requestUnits.getTokenBucket(table).tryConsumeTokens(unitCount)) {
            statistics.throttledCount.incrementAndGet();
            throw ErrorResponseException.createThrottled(behaviour.isCosmos);
        }
    }

    /** Admits and charges {@code operation}, runs it, and then sleeps until {@code latency} has elapsed. */
    public Reply serveRequest(
            SimulatedTable table,
            int entityCount,
            long unitCount,
            Behaviour.Latency latency,
            Supplier<Reply> operation) {
        long deadlineNanos = System.nanoTime() + latency.computeNanos(entityCount);
        try {
            admitRequest(table, unitCount);
            behaviour.accountRateLimiter.consumeTokens(entityCount);
            return operation.get();
        } finally {
            ServiceClock.sleepUntil(deadlineNanos);
        }
    }

    /** Returns the odata.metadata member of a response. */
    public String formatMetadata(Request request, String fragment) {
        return "\"odata.metadata\":\"http://" + request.getHeader("Host") + "/" + name + "/$metadata#" + fragment
                + "\"";
    }

    /** Returns the page size in the {@code $top} parameter of {@code request}. */
    public int parsePageSize(Request request) {
        String topParameter = request.getQueryParameters().getOrDefault("$top", "1000");
        if (!topParameter.matches("[1-9]\\d{0,8}") || (Integer.parseInt(topParameter) > 1000 && !behaviour.isCosmos)) {
            throw ErrorResponseException.createInvalidInput("One of the request inputs is not valid.");
        }
        return Integer.parseInt(topParameter);
    }
}
