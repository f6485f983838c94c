package org.tablehaul.sim;

import java.util.concurrent.atomic.AtomicLong;
import org.tablehaul.entity.Entity;

/**
 * The count and checksum of the writes to a table that stores nothing. It detects no conflict: an entity written twice
 * counts twice.
 */
public final class Sink {
    private final AtomicLong entityCount = new AtomicLong();
    private final AtomicLong checksum = new AtomicLong();

    Sink() {}

    void add(Entity entity) {
        entityCount.incrementAndGet();
        checksum.addAndGet(Checksum.of(entity));
    }

    public long getEntityCount() {
        return entityCount.get();
    }

    /** Equals {@link SimulatedTable#computeChecksum()} of a table with the same entities. */
    public long getChecksum() {
        return checksum.get();
    }
}
