package org.tablehaul.format.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;
import org.tablehaul.base.Failure;
import org.tablehaul.format.Compression;
import org.xerial.snappy.Snappy;

/** Compresses pages by calling each library directly. parquet-java's own codecs start Hadoop, which is slow. */
final class PageCodec implements BytesInputCompressor {
    static final Set<CompressionCodec> SUPPORTED_CODECS = Set.of(
            CompressionCodec.UNCOMPRESSED,
            CompressionCodec.SNAPPY,
            CompressionCodec.GZIP,
            CompressionCodec.ZSTD,
            CompressionCodec.LZ4,
            CompressionCodec.LZ4_RAW);

    /** The maximum uncompressed size of a page in a part. */
    static final int MAX_PART_PAGE_BYTES = 32 << 20;

    private static final int ZSTD_LEVEL = 1;

    private final Compression compression;
    private @Nullable ZstdCompressCtx zstd;

    PageCodec(Compression compression) {
        this.compression = compression;
    }

    @Override
    public CompressionCodecName getCodecName() {
        return switch (compression) {
            case NONE -> CompressionCodecName.UNCOMPRESSED;
            case GZIP -> CompressionCodecName.GZIP;
            case ZSTD -> CompressionCodecName.ZSTD;
            case SNAPPY -> CompressionCodecName.SNAPPY;
        };
    }

    @Override
    @SuppressWarnings("deprecation") // The compressors take arrays, and toByteArray makes one with a single copy.
    public BytesInput compress(BytesInput page) throws IOException {
        if (page.size() > MAX_PART_PAGE_BYTES) {
            throw Failure.permanent("a value is too large for a Parquet part, whose pages hold up to "
                    + (MAX_PART_PAGE_BYTES >> 20) + " MiB. Exclude its property from the export.");
        }
        return switch (compression) {
            case NONE -> page;
            case SNAPPY -> BytesInput.from(Snappy.compress(page.toByteArray()));
            case GZIP -> {
                ByteArrayOutputStream compressedStream = new ByteArrayOutputStream();
                try (OutputStream gzip = compression.compress(compressedStream)) {
                    page.writeAllTo(gzip);
                }
                yield BytesInput.from(compressedStream);
            }
            case ZSTD -> {
                if (zstd == null) {
                    zstd = new ZstdCompressCtx().setLevel(ZSTD_LEVEL);
                }
                yield BytesInput.from(zstd.compress(page.toByteArray()));
            }
        };
    }

    @Override
    public void release() {
        if (zstd != null) {
            zstd.close();
        }
    }

    /**
     * Returns exactly {@code length} bytes, and allocates no more than that regardless of the size that {@code
     * compressedBytes} declares.
     */
    static byte[] decompress(CompressionCodec codec, byte[] compressedBytes, int length) throws IOException {
        byte[] page = switch (codec) {
            case GZIP -> {
                try (InputStream gzip = new GZIPInputStream(new ByteArrayInputStream(compressedBytes))) {
                    yield gzip.readNBytes(length);
                }
            }
            case ZSTD -> Zstd.decompress(compressedBytes, length);
            case SNAPPY -> {
                CorruptParquetException.throwUnless(
                        Snappy.uncompressedLength(compressedBytes) == length, "a page has the wrong size");
                yield Snappy.uncompress(compressedBytes);
            }
            case LZ4 -> Lz4Pages.decompressFramed(compressedBytes, length);
            case LZ4_RAW -> Lz4Pages.decompressRaw(compressedBytes, length);
            case UNCOMPRESSED -> compressedBytes;
            default -> throw new IllegalArgumentException(codec + " is not supported");
        };
        CorruptParquetException.throwUnless(page.length == length, "a page has the wrong size");
        return page;
    }
}
