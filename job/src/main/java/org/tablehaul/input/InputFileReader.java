package org.tablehaul.input;

import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import org.tablehaul.entity.EntityBlock;

/**
 * Reads the entities of one file sequentially, in bounded memory. Invalid or ambiguous content throws a permanent
 * {@code Failure} that names the file, the line, the column and the cause.
 */
public interface InputFileReader extends Closeable {
    /** A block of entities with the first line number of each, or its 1-based row number in a file without lines. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Rows(EntityBlock entities, long[] lines) {}

    /** Returns the next entities (at least one, at most a few megabytes), or empty at the end of the file. */
    Optional<Rows> next() throws IOException;
}
