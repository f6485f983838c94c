package org.tablehaul.client.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.function.LongPredicate;

/**
 * A response body, fully buffered before it is decoded, so that a slow network never blocks a decoder. The chunks are
 * pooled, which avoids about 500 KB of allocation per page.
 */
final class ResponseBody implements AutoCloseable {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final Queue<byte[]> CHUNK_POOL = new ArrayBlockingQueue<>(128);

    private final List<byte[]> chunks = new ArrayList<>();
    private long size;
    private boolean isComplete;

    /** Reads {@code in} to its end, or until {@code tryReserve} returns false. */
    void readFrom(InputStream in, LongPredicate tryReserve) throws IOException {
        while (true) {
            if (size == (long) chunks.size() * CHUNK_BYTES) {
                if (!tryReserve.test(size + CHUNK_BYTES)) {
                    return;
                }
                byte[] pooledChunk = CHUNK_POOL.poll();
                chunks.add(pooledChunk != null ? pooledChunk : new byte[CHUNK_BYTES]);
            }
            int offset = (int) (size % CHUNK_BYTES);
            int bytesRead = in.read(chunks.get(chunks.size() - 1), offset, CHUNK_BYTES - offset);
            if (bytesRead < 0) {
                isComplete = true;
                return;
            }
            size += bytesRead;
        }
    }

    boolean isComplete() {
        return isComplete;
    }

    long size() {
        return size;
    }

    InputStream openStream() {
        List<InputStream> streams = new ArrayList<>();
        long remainingBytes = size;
        for (byte[] chunk : chunks) {
            int length = (int) Math.min(remainingBytes, CHUNK_BYTES);
            streams.add(new ByteArrayInputStream(chunk, 0, length));
            remainingBytes -= length;
        }
        return new SequenceInputStream(Collections.enumeration(streams));
    }

    String toText() {
        try {
            byte[] bytes = chunks.size() == 1 ? chunks.get(0) : openStream().readAllBytes();
            return new String(bytes, 0, (int) size, UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        chunks.forEach(CHUNK_POOL::offer);
        chunks.clear();
    }
}
