package org.tablehaul.e2e.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.format.Compression;

/** Input far larger than the launcher's heap. Running out of memory would end the process with another exit code. */
class LimitsIT extends CommandTest {
    private static final long SPARSE_FILE_BYTES = 64L << 30;
    private static final String CSV_PREFIX = "PartitionKey,RowKey,Text\np,r,";
    private static final String JSON_PREFIX = "{\"PartitionKey\":\"p\",\"RowKey\":\"r\",\"Text\":\"";

    private Path writeSparseFile(String name, String prefix) throws IOException {
        Path file = writeFile(name, prefix);
        try (RandomAccessFile sparseFile = new RandomAccessFile(file.toFile(), "rw")) {
            sparseFile.setLength(SPARSE_FILE_BYTES);
        }
        return file;
    }

    private Path writeFile(String name, String text) throws IOException {
        Path file = home.resolve(name);
        Files.createDirectories(requireNonNull(file.getParent()));
        return Files.writeString(file, text);
    }

    /** Writes a compressed file that decompresses to {@code prefix} followed by 4 GiB of one letter. */
    private Path writeDecompressionBomb(String name, Compression compression, String prefix) throws IOException {
        byte[] padding = compressText(compression, "a".repeat(4 << 20));
        Path file = home.resolve(name);
        try (OutputStream out = Files.newOutputStream(file)) {
            out.write(compressText(compression, prefix));
            for (int i = 0; i < 1024; i++) {
                out.write(padding);
            }
        }
        return file;
    }

    private static byte[] compressText(Compression compression, String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = compression.compress(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    private void assertRejected(String command, Path input, String expectedMessage) {
        String error = cli.start(command, input).awaitExit().assertExitCode(1).err();
        assertThat(error)
                .contains(input.getFileName().toString(), expectedMessage)
                .hasSizeLessThan(2000);
        assertThat(service.getTableNames()).isEmpty();
    }

    @Test
    void rejectsAnOversizedCsvCell() throws IOException {
        assertRejected(
                "import",
                writeSparseFile("Orders.csv", CSV_PREFIX + "\"" + "a".repeat(10_000)),
                "more than 4000000 characters");
    }

    @Test
    void rejectsAnOversizedJsonString() throws IOException {
        assertRejected(
                "import",
                writeDecompressionBomb("Orders.json.zst", Compression.ZSTD, JSON_PREFIX),
                "the maximum allowed (4000000)");
    }

    @Test
    void rejectsAGzipBomb() throws IOException {
        assertRejected(
                "import",
                writeDecompressionBomb("Orders.csv.gz", Compression.GZIP, CSV_PREFIX),
                "more than 4000000 characters");
    }

    @Test
    void rejectsAnOversizedManifest() throws IOException {
        assertRejected("verify", writeSparseFile("run/_manifest.json", "{"), "larger than 64 MiB");
    }

    @Test
    void rejectsAManifestWithTooManyValues() throws IOException {
        String text = "{\"formatVersion\":1,\"query\":{\"select\":[" + "\"a\",".repeat(15_000_000) + "\"a\"]}}";
        assertRejected("verify", writeFile("run/_manifest.json", text), "more than 2000000 names and values");
    }
}
