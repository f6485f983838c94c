package org.tablehaul.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;

/** Reads a local file, and adds its path to a read error, which the JDK reports without one. */
final class LocalReadChannel implements SeekableByteChannel {
    private final Path file;
    private final FileChannel channel;

    LocalReadChannel(Path file) throws IOException {
        this.file = file;
        channel = FileChannel.open(file);
    }

    @Override
    public int read(ByteBuffer destination) throws IOException {
        try {
            return channel.read(destination);
        } catch (ClosedChannelException e) {
            throw e;
        } catch (IOException e) {
            throw new StoreIOException(file.toString(), String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public long position() throws IOException {
        return channel.position();
    }

    @Override
    public SeekableByteChannel position(long newPosition) throws IOException {
        channel.position(newPosition);
        return this;
    }

    @Override
    public long size() throws IOException {
        return channel.size();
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
        return channel.isOpen();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
