package org.tablehaul.format;

import java.io.IOException;

/** Thrown when compressed data was read without an I/O error but cannot be decompressed. It is not retryable. */
public final class CorruptStreamException extends IOException {
    CorruptStreamException(IOException cause) {
        super("its compressed data is truncated or modified", cause);
    }
}
