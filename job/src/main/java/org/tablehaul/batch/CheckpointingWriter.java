package org.tablehaul.batch;

import java.io.IOException;
import java.util.Optional;
import java.util.OptionalInt;
import org.springframework.batch.infrastructure.item.ItemStreamWriter;
import org.springframework.batch.infrastructure.item.ItemWriter;
import org.tablehaul.base.Failure;

/**
 * An {@link ItemStreamWriter} that can request a checkpoint from {@link TransferTasklet}. Each chunk contains one
 * item. At a checkpoint the tasklet calls {@link #flush} and then {@link #update}, which must store the writer's state
 * as of the last completed item. All calls come from one thread.
 */
public interface CheckpointingWriter<T> extends ItemStreamWriter<T> {
    /** Adapts a Spring Batch writer whose output is durable when its {@code write()} or, for a stream, {@code update()} returns. */
    static <T> CheckpointingWriter<T> of(ItemWriter<T> writer) {
        return new ItemWriterAdapter<>(writer);
    }

    /**
     * Makes the completed items durable.
     *
     * @return false if nothing has changed since the previous checkpoint, which is then kept
     */
    boolean flush() throws IOException;

    /** Returns whether the writer needs a checkpoint before the checkpoint interval has elapsed. */
    default boolean isFull() {
        return false;
    }

    /**
     * Completes the output after the last item. It may wait briefly, and is called again until it returns true.
     *
     * @return whether all items are completed
     */
    default boolean finish() throws IOException {
        return true;
    }

    /**
     * Discards all items, those of earlier attempts included, because the reader is about to return them again. For
     * {@link #getPendingItemCount} the call counts as one item.
     *
     * @throws UnsupportedOperationException if the writer cannot discard its output, which fails the step
     */
    default void discardAll() throws IOException {
        throw new UnsupportedOperationException("the scan must restart, but the writer cannot discard its output");
    }

    /**
     * Returns how many of the most recent items are not completed, or always empty if {@link #write} completes each item.
     * Items complete in the order in which they were written. A restart reads the pending items again.
     */
    default OptionalInt getPendingItemCount() {
        return OptionalInt.empty();
    }

    /** Returns the failure that ends the step after one more checkpoint. A thrown exception ends it without one. */
    default Optional<Failure> getFailure() {
        return Optional.empty();
    }
}
