package org.tablehaul.format.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.tablehaul.base.Failure;

/** Thrown when the content of a Parquet file is corrupt. */
public final class CorruptParquetException extends RuntimeException {
    /** An operation that decodes a file. It throws I/O errors of the channel as {@link UncheckedIOException}. */
    public interface DecodeOperation<T> {
        T run() throws IOException;
    }

    private CorruptParquetException(String reason) {
        super(reason);
    }

    static void throwUnless(boolean condition, String reason) {
        if (!condition) {
            throw new CorruptParquetException(reason);
        }
    }

    /**
     * Runs {@code operation}, and translates any decoder exception into a {@link Failure} that includes {@code
     * fileName}.
     */
    public static <T> T translateErrors(String fileName, DecodeOperation<T> operation) throws IOException {
        try {
            return operation.run();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (Failure e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            String reason = e instanceof CorruptParquetException ? e.getMessage() : "its bytes cannot be decoded";
            throw Failure.permanent(
                    fileName + " is corrupt: " + reason + ". Use another copy of it, or export again.", e);
        }
    }
}
