package org.tablehaul.jobs.cat;

import java.io.Closeable;
import java.io.IOException;
import org.tablehaul.entity.EntityBlock;

/** Formats entities to an output stream, which the caller flushes and closes. */
public interface EntityOutput extends Closeable {
    void append(EntityBlock entities) throws IOException;

    /** Writes any buffered entities. */
    default void finish() throws IOException {}

    @Override
    default void close() throws IOException {}
}
