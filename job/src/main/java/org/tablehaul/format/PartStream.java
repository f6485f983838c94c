package org.tablehaul.format;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.commons.io.output.CountingOutputStream;

/** Compresses the output of a text format into a part's stream. Closing it leaves that stream open. */
public final class PartStream implements Closeable {
    private final DetachableOutputStream compressedStream;
    private final OutputStream textStream;

    private static final class DetachableOutputStream extends CountingOutputStream {
        DetachableOutputStream(OutputStream out) {
            super(out);
        }

        void detach() {
            out = OutputStream.nullOutputStream();
        }
    }

    public PartStream(OutputStream out, Compression compression) throws IOException {
        compressedStream = new DetachableOutputStream(out);
        textStream = compression.compress(compressedStream);
    }

    public OutputStream getTextStream() {
        return textStream;
    }

    /** Returns the number of bytes written to the part's stream. */
    public long getStoredByteCount() {
        return compressedStream.getByteCount();
    }

    public void finish() throws IOException {
        textStream.close();
    }

    /** Discards pending output: an unfinished part must not get a frame trailer, and its stream may have failed. */
    @Override
    public void close() throws IOException {
        compressedStream.detach();
        textStream.close();
    }
}
