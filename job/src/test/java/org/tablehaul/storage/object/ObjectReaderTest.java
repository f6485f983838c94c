package org.tablehaul.storage.object;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ObjectReaderTest {
    private static final int STEP_BYTES = 4 << 20;

    /** Serves an object of 4 GiB in which the eight bytes at each multiple of 4 KiB contain their own offset. */
    private static final class OffsetPatternService implements ObjectService {
        private static final ObjectMetadata METADATA = new ObjectMetadata(4L << 30, "1", "", false);

        @Override
        public ObjectMetadata headObject(String key) {
            return METADATA;
        }

        @Override
        public Optional<ObjectMetadata> getObject(String key, long offset, int length, OutputStream destination)
                throws IOException {
            for (long position = offset; position < offset + length; position += 4096) {
                destination.write(ByteBuffer.allocate(4096).putLong(position).array());
            }
            return Optional.of(METADATA);
        }

        @Override
        public boolean putObject(String key, UploadBuffer content, String writeId, IfExists ifExists) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean tryServerSideCopy(String sourceKey, String targetKey) {
            throw new UnsupportedOperationException();
        }

        @Override
        public ListingPage listObjects(String prefix, Depth depth, String token) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void deleteObject(String key) {
            throw new UnsupportedOperationException();
        }
    }

    @Test
    void aFileLargerThanTheCacheIsReadCorrectlyForwardsAndBackwards() throws IOException {
        try (var reader = new ObjectReader(
                new OffsetPatternService(), new RetryExecutor(Duration.ZERO, () -> {}), "key", "address")) {
            for (int step = -36; step <= 36; step++) {
                long position = (36L - Math.abs(step)) * 20 * STEP_BYTES;
                ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES);
                reader.read(position, bytes);

                assertThat(bytes.getLong(0)).isEqualTo(position);
            }
        }
    }
}
