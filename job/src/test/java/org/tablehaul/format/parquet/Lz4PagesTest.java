package org.tablehaul.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorOutputStream;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Test;

class Lz4PagesTest {
    private static final String BLOCK_TEXT = "one page, and one page again, and once more. ";
    private static final int LENGTH = 3 * BLOCK_TEXT.length();

    private static byte[] compressBlock(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new BlockLZ4CompressorOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    /** Creates a frame of two blocks, followed by a frame of one block. */
    private static byte[] createHadoopFrames() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (int blockCount : new int[] {2, 1}) {
            out.writeInt(blockCount * BLOCK_TEXT.length());
            for (int i = 0; i < blockCount; i++) {
                out.writeInt(compressBlock(BLOCK_TEXT).length);
                out.write(compressBlock(BLOCK_TEXT));
            }
        }
        return bytes.toByteArray();
    }

    @Test
    void theLegacyCodecIsReadWithOrWithoutFrames() throws IOException {
        for (byte[] compressedBytes : List.of(createHadoopFrames(), compressBlock(BLOCK_TEXT.repeat(3)))) {
            assertThat(PageCodec.decompress(CompressionCodec.LZ4, compressedBytes, LENGTH))
                    .asString(UTF_8)
                    .isEqualTo(BLOCK_TEXT.repeat(3));
        }
    }

    @Test
    void aTruncatedPageIsReportedAsCorrupt() throws IOException {
        byte[] frames = createHadoopFrames();
        for (int size = 0; size < frames.length; size++) {
            byte[] truncatedBytes = Arrays.copyOf(frames, size);
            assertThatThrownBy(() -> CorruptParquetException.translateErrors(
                            "in", () -> PageCodec.decompress(CompressionCodec.LZ4, truncatedBytes, LENGTH)))
                    .hasMessageStartingWith("in is corrupt");
        }
    }
}
