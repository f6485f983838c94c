package org.tablehaul.storage;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** A channel over a file of known size that supports positional reads. Not thread-safe. */
public final class ReadOnlyChannel implements SeekableByteChannel {
    /** The underlying file. */
    public interface Source extends Closeable {
        long size();

        /** Reads bytes at {@code position}, which must be less than the file size, and returns the byte count. */
        int read(long position, ByteBuffer destination) throws IOException;
    }

    private final Source source;
    private long position;
    private boolean isOpen = true;

    public ReadOnlyChannel(Source source) {
        this.source = source;
    }

    @Override
    public int read(ByteBuffer destination) throws IOException {
        if (!isOpen) {
            throw new ClosedChannelException();
        } else if (position >= size()) {
            return -1;
        }
        int bytesRead = source.read(position, destination);
        position += bytesRead;
        return bytesRead;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public SeekableByteChannel position(long newPosition) {
        position = newPosition;
        return this;
    }

    @Override
    public long size() {
        return source.size();
    }

    @Override
    public int write(ByteBuffer source) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long size) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return isOpen;
    }

    @Override
    public void close() throws IOException {
        isOpen = false;
        source.close();
    }
}
