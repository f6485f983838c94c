package org.tablehaul.snapshot.read;

import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.tablehaul.entity.EntityBlock;

/** A block of rows of a {@link RepeatableRead}, with the row number of each. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record NumberedRows(EntityBlock entities, long[] rowNumbers) {

    /** One pass over rows, in their stored order. */
    public interface Reader extends Closeable {
        /** Returns at least one row, and at most a few megabytes of rows; empty after the last row. */
        Optional<NumberedRows> next() throws IOException;

        @Override
        default void close() throws IOException {}
    }

    public NumberedRows select(IntPredicate rowFilter) {
        return new NumberedRows(
                entities.select(rowFilter),
                IntStream.range(0, rowNumbers.length)
                        .filter(rowFilter)
                        .mapToLong(row -> rowNumbers[row])
                        .toArray());
    }
}
