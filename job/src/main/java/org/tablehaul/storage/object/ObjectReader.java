package org.tablehaul.storage.object;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.io.output.CountingOutputStream;
import org.tablehaul.storage.ReadOnlyChannel;
import org.tablehaul.storage.object.ObjectService.ObjectMetadata;

/**
 * Reads one version of an object in ranges, whose length grows while reads are sequential. The first range is cached
 * in memory, so a small file needs one request and no disk space. Later ranges are cached on disk: Parquet interleaves
 * the reads of its columns, and a cache that fits in the heap would fetch the same bytes many times. Not thread-safe.
 */
final class ObjectReader implements ReadOnlyChannel.Source {
    private static final int FIRST_RANGE_BYTES = 256 << 10;
    private static final int MIN_RANGE_BYTES = 128 << 10;
    private static final int MAX_RANGE_BYTES = 4 << 20;
    private static final int GROWTH_FACTOR = 4;
    private static final long MAX_DISK_BYTES = 128 << 20;

    private record Range(long start, int length, long cacheOffset) {
        long getEnd() {
            return start + length;
        }
    }

    private final ObjectService service;
    private final RetryExecutor retryExecutor;
    private final String key;
    private final String address;
    private final ObjectMetadata metadata;
    private final byte[] firstRange;
    private final LazyTempFile diskCache = new LazyTempFile();
    /** The cached ranges by start offset. They do not overlap. */
    private final NavigableMap<Long, Range> ranges = new TreeMap<>();

    private long diskBytes;

    ObjectReader(ObjectService service, RetryExecutor retryExecutor, String key, String address) throws IOException {
        this.service = service;
        this.retryExecutor = retryExecutor;
        this.key = key;
        this.address = address;
        var buffer = new ByteArrayOutputStream();
        metadata = retryExecutor.execute(address, isRetry -> {
            buffer.reset();
            return fetchRange(0, FIRST_RANGE_BYTES, buffer);
        });
        firstRange = buffer.toByteArray();
    }

    private ObjectMetadata fetchRange(long offset, int length, OutputStream destination) throws IOException {
        var countingStream = new CountingOutputStream(destination);
        ObjectMetadata fetchedMetadata =
                service.getObject(key, offset, length, countingStream).orElse(new ObjectMetadata(0, "", "", false));
        long expectedBytes = Math.max(0, Math.min(length, fetchedMetadata.size() - offset));
        if (countingStream.getByteCount() != expectedBytes) {
            throw new EOFException(
                    "the response had " + countingStream.getByteCount() + " bytes instead of " + expectedBytes);
        }
        return fetchedMetadata;
    }

    @Override
    public int read(long position, ByteBuffer destination) throws IOException {
        if (position < firstRange.length) {
            int bytesRead = (int) Math.min(destination.remaining(), firstRange.length - position);
            destination.put(firstRange, (int) position, bytesRead);
            return bytesRead;
        }
        Map.Entry<Long, Range> precedingEntry = ranges.floorEntry(position);
        Range range =
                precedingEntry != null && position < precedingEntry.getValue().getEnd()
                        ? precedingEntry.getValue()
                        : cacheRangeAt(position, destination.remaining());
        ByteBuffer window = destination.slice(
                destination.position(), (int) Math.min(destination.remaining(), range.getEnd() - position));
        int bytesRead = diskCache.getChannel().read(window, range.cacheOffset + position - range.start);
        destination.position(destination.position() + bytesRead);
        return bytesRead;
    }

    private Range cacheRangeAt(long position, int requestedBytes) throws IOException {
        if (diskBytes > MAX_DISK_BYTES) {
            ranges.clear();
            diskBytes = 0;
        }
        Range precedingRange = Optional.ofNullable(ranges.floorEntry(position))
                .map(Map.Entry::getValue)
                .orElse(new Range(0, firstRange.length, 0));
        // Reading through a small gap avoids one request for each narrow column of a wide table.
        boolean isSequential = position - precedingRange.getEnd() < MIN_RANGE_BYTES;
        long start = isSequential ? precedingRange.getEnd() : position;
        long length = Math.max(
                Math.max(MIN_RANGE_BYTES, position - start + requestedBytes),
                isSequential ? (long) precedingRange.length * GROWTH_FACTOR : 0);
        long limit = Objects.requireNonNullElse(ranges.higherKey(position), metadata.size());
        Range range = new Range(start, (int) Math.min(Math.min(length, MAX_RANGE_BYTES), limit - start), diskBytes);
        FileChannel file = diskCache.getChannel();
        ObjectMetadata currentMetadata = retryExecutor.execute(
                address,
                isRetry -> fetchRange(
                        range.start, range.length, Channels.newOutputStream(file.position(range.cacheOffset))));
        if (!currentMetadata.version().equals(metadata.version())) {
            throw new FileSystemException(address, null, "the file was replaced while it was being read");
        }
        diskBytes += range.length;
        ranges.put(start, range);
        return range;
    }

    @Override
    public long size() {
        return metadata.size();
    }

    @Override
    public void close() throws IOException {
        diskCache.close();
    }
}
