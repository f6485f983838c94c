package org.tablehaul.storage.object;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.channels.Channels;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.apache.commons.io.input.CloseShieldInputStream;

/** Buffers the content of an upload for retries. The last bytes are in memory, and earlier ones in a temporary file. */
public final class UploadBuffer extends OutputStream {
    private static final int MEMORY_BYTES = 256 << 10;

    private final LazyTempFile tempFile = new LazyTempFile();
    private final ByteArrayOutputStream memoryBuffer = new ByteArrayOutputStream();
    private long bytesOnDisk;

    UploadBuffer() {}

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] data, int offset, int length) throws IOException {
        // Write in slices, because the JDK caches a direct buffer as large as each thread's largest write.
        for (int writtenBytes = 0; writtenBytes < length; ) {
            if (memoryBuffer.size() == MEMORY_BYTES) {
                tempFile.append(memoryBuffer);
                bytesOnDisk += MEMORY_BYTES;
                memoryBuffer.reset();
            }
            int sliceLength = Math.min(length - writtenBytes, MEMORY_BYTES - memoryBuffer.size());
            memoryBuffer.write(data, offset + writtenBytes, sliceLength);
            writtenBytes += sliceLength;
        }
    }

    public long size() {
        return bytesOnDisk + memoryBuffer.size();
    }

    /** Opens the content for reading, after all writes. Invalidates any stream that was returned earlier. */
    public InputStream openInputStream() throws IOException {
        InputStream tail = new ByteArrayInputStream(memoryBuffer.toByteArray());
        return bytesOnDisk == 0
                ? tail
                : new SequenceInputStream(
                        CloseShieldInputStream.wrap(
                                Channels.newInputStream(tempFile.getChannel().position(0))),
                        tail);
    }

    /** Computes the checksum with which Blob storage and S3 detect an upload that was corrupted in transit. */
    public static byte[] computeMd5(InputStream content) throws IOException {
        try {
            MessageDigest digest = MessageDigest.getInstance("MD5");
            content.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() throws IOException {
        tempFile.close();
    }
}
