package org.tablehaul.format;

import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.schema.TableSchema;

/** Writes one part. Closing it without {@link #finish()} only frees its memory. */
public interface PartWriter extends Closeable {
    /**
     * Appends the entities of {@code block}, widening the part's schema as required.
     *
     * @return false, with nothing written, if the block requires a new part
     */
    boolean append(EntityBlock block) throws IOException;

    /** Returns the approximate size of the part in bytes, including buffered data. */
    long estimateByteCount();

    /** Completes the part, which may have no rows, and returns its final schema. */
    TableSchema finish() throws IOException;

    /** Returns the footer of the finished part, if the format has one. */
    default Optional<Footer> getFooter() {
        return Optional.empty();
    }
}
