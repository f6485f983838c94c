package org.tablehaul.sink;

import java.io.IOException;
import java.util.Optional;
import org.springframework.batch.infrastructure.item.ItemStream;
import org.tablehaul.base.Failure;

/**
 * Records the results of an {@link AsyncTableWriter}, on the step's thread. The writer forwards {@code open}, {@code update}
 * and {@code close}, so the listener's state is part of each checkpoint.
 */
public interface WriteListener extends ItemStream {
    /** Called before the writes of {@code group} are queued. */
    default void beforeWrite(WriteGroup group) {}

    /** Called once all writes of {@code group} have results, in the order in which the groups were written. */
    void afterWrite(WriteGroup group) throws IOException;

    /** Discards all recorded results, because the source is read again from its start. */
    default void discardResults() throws IOException {
        throw new UnsupportedOperationException("the scan must restart, but the write results cannot be discarded");
    }

    /** Returns the failure that ends the step after one more checkpoint. */
    default Optional<Failure> getFailure() {
        return Optional.empty();
    }
}
