package org.tablehaul.format;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.util.zip.CRC32C;

/**
 * The length and checksum of a part's footer, which holds the page offsets and key bounds. Each page has its own
 * checksum, so a verified footer allows a partial read of the part.
 */
public record Footer(long bytes, long crc32c) {
    private static final int MAX_BUFFER_BYTES = 1 << 20;

    /** Returns whether the last {@code bytes} bytes of {@code file} match {@code crc32c}. */
    public boolean isIntactIn(SeekableByteChannel file) throws IOException {
        if (bytes <= 0 || bytes > file.size()) {
            return false;
        }
        CRC32C actualChecksum = new CRC32C();
        ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(bytes, MAX_BUFFER_BYTES));
        file.position(file.size() - bytes);
        while (file.read(buffer.clear()) >= 0) {
            actualChecksum.update(buffer.flip());
        }
        return actualChecksum.getValue() == crc32c;
    }
}
