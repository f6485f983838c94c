package org.tablehaul.input;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;

/**
 * Reads a channel from offset 0. It tracks its own position, so one thread can use several streams on the same
 * channel. It does not close the channel.
 */
final class ChannelInputStream extends InputStream {
    private final SeekableByteChannel channel;
    private long position;

    ChannelInputStream(SeekableByteChannel channel) {
        this.channel = channel;
    }

    @Override
    public int read() throws IOException {
        byte[] singleByte = new byte[1];
        return readNBytes(singleByte, 0, 1) == 1 ? singleByte[0] & 0xFF : -1;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        int bytesRead = channel.position(position).read(ByteBuffer.wrap(buffer, offset, length));
        position += Math.max(bytesRead, 0);
        return bytesRead;
    }

    /** {@code GZIPInputStream} calls this to detect whether another member follows. */
    @Override
    public int available() throws IOException {
        return (int) Math.min(Integer.MAX_VALUE, Math.max(0, channel.size() - position));
    }
}
