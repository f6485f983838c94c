package org.tablehaul.snapshot.compare;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.function.Consumer;
import org.tablehaul.util.TempDirectory;

/** A temporary file with one bucket's records, in insertion order. */
final class SpillFile implements Closeable {
    private static final int WRITE_BUFFER_BYTES = 32 << 10;

    private final FileChannel file = TempDirectory.createFile();
    private ByteBuffer buffer = ByteBuffer.allocate(WRITE_BUFFER_BYTES);
    private long leftByteCount;
    private long leftRowCount;

    SpillFile() throws IOException {}

    /** Returns a buffer with space for a record of {@code length} bytes. */
    ByteBuffer reserveSpace(int length, byte side) throws IOException {
        if (buffer.remaining() < length) {
            flush();
            buffer = buffer.capacity() < length ? ByteBuffer.allocate(length) : buffer;
        }
        if (side != Row.RIGHT) {
            leftByteCount += length;
            leftRowCount++;
        }
        return buffer;
    }

    private void flush() throws IOException {
        buffer.flip();
        while (buffer.hasRemaining()) {
            file.write(buffer);
        }
        buffer.clear();
    }

    long getLeftByteCount() {
        return leftByteCount;
    }

    long getLeftRowCount() {
        return leftRowCount;
    }

    /** Reads the records through {@code readBuffer}, which must be larger than any record. */
    void forEach(ByteBuffer readBuffer, Consumer<Row> action) throws IOException {
        flush();
        Row row = new Row();
        readBuffer.clear();
        for (long position = 0; position < file.size(); readBuffer.compact()) {
            position += file.read(readBuffer, position);
            readBuffer.flip();
            while (readBuffer.remaining() >= Integer.BYTES
                    && readBuffer.remaining()
                            >= row.moveTo(readBuffer, readBuffer.position()).getLength()) {
                action.accept(row);
                readBuffer.position(readBuffer.position() + row.getLength());
            }
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
