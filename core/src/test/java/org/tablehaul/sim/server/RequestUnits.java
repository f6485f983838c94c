package org.tablehaul.sim.server;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.tablehaul.sim.Behaviour;
import org.tablehaul.sim.SimulatedTable;

/** The provisioned throughput of each Cosmos DB table. Its 429 response has no retry delay. */
public final class RequestUnits {
    private static final int UNITS_PER_WRITE = 10;
    private static final int UNITS_PER_READ_REQUEST = 2;
    private static final int ENTITIES_READ_PER_UNIT = 5;

    private record Provision(String table, int unitsPerSecond) {}

    private final Map<Provision, ServiceRateLimiter> tokenBuckets = new ConcurrentHashMap<>();
    private final Behaviour behaviour;

    public RequestUnits(Behaviour behaviour) {
        this.behaviour = behaviour;
    }

    static long computeWriteCost(int entityCount) {
        return (long) UNITS_PER_WRITE * entityCount;
    }

    static long computeReadCost(int entityCount) {
        return (long) UNITS_PER_READ_REQUEST + entityCount / ENTITIES_READ_PER_UNIT;
    }

    public ServiceRateLimiter getTokenBucket(SimulatedTable table) {
        return tokenBuckets.computeIfAbsent(
                new Provision(table.getName(), behaviour.requestUnits),
                provision -> new ServiceRateLimiter(provision.unitsPerSecond()));
    }
}
