package org.tablehaul.jobs.cat;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;
import org.tablehaul.util.TempDirectory;

/** Buffers all bytes in a temporary file until {@link #release}, then writes through. The target stays open. */
public final class DeferredOutputStream extends OutputStream {
    private final OutputStream target;
    private @Nullable FileChannel buffer;
    private @Nullable OutputStream destination;

    public DeferredOutputStream(OutputStream target) {
        this.target = target;
    }

    /** Writes the buffered bytes to the target. Further calls have no effect. */
    public void release() throws IOException {
        try (FileChannel bufferChannel = buffer) {
            buffer = null;
            if (bufferChannel != null) {
                flush();
                Channels.newInputStream(bufferChannel.position(0)).transferTo(target);
            }
            destination = target;
        }
    }

    private OutputStream openDestination() throws IOException {
        if (destination == null) {
            buffer = TempDirectory.createFile();
            destination = new BufferedOutputStream(Channels.newOutputStream(buffer));
        }
        return destination;
    }

    @Override
    public void write(int value) throws IOException {
        openDestination().write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        openDestination().write(bytes, offset, length);
    }

    @Override
    public void flush() throws IOException {
        if (destination != null) {
            destination.flush();
        }
    }

    /** Discards the bytes that were not released. */
    @Override
    public void close() throws IOException {
        if (buffer != null) {
            buffer.close();
        }
    }
}
