package org.tablehaul.batch;

import java.time.Instant;
import java.util.Optional;

/** The result of a completed job. It is stored and printed as JSON, so each implementation is a record. */
public interface Report {
    long entities();

    /** Returns the time at which the result was current, if that can precede the start of the reporting command. */
    default Optional<Instant> getEffectiveTime() {
        return Optional.empty();
    }

    /** Whether any entity was rejected. */
    default boolean hasRejections() {
        return false;
    }
}
