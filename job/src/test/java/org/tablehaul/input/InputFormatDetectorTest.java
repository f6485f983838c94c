package org.tablehaul.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.base.Failure;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.Value;
import org.tablehaul.format.Compression;
import org.tablehaul.format.parquet.ParquetFormat;
import org.tablehaul.testing.EdgeCaseEntities;

class InputFormatDetectorTest {
    private static final String LINE = "{\"PartitionKey\":\"é\",\"RowKey\":\"😀\"}\r\n";
    private static final Entity ENTITY = InputFileFixtures.createEntity("é", "😀", Map.of());

    @TempDir
    Path directory;

    private List<Entity> writeAndReadFile(String name, byte[] bytes) throws IOException {
        return InputFileFixtures.readEntities(Files.write(directory.resolve(name), bytes));
    }

    private static byte[] compressFrames(Compression compression, byte[]... frames) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (byte[] frame : frames) {
            try (OutputStream out = compression.compress(bytes)) {
                out.write(frame);
            }
        }
        return bytes.toByteArray();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void jsonWithAByteOrderMarkIsDetectedRegardlessOfFileName(String encoding) throws IOException {
        for (String text : List.of("\uFEFF" + LINE, "\uFEFF\r\n[\r\n  " + LINE + "]")) {
            assertThat(writeAndReadFile("data.csv", text.getBytes(Charset.forName(encoding))))
                    .containsExactly(ENTITY);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"GZIP", "ZSTD"})
    void concatenatedCompressedFilesAreReadToTheEnd(Compression compression) throws IOException {
        byte[] line = LINE.getBytes(UTF_8);
        assertThat(writeAndReadFile("data", compressFrames(compression, line, line, line)))
                .containsExactly(ENTITY, ENTITY, ENTITY);
    }

    @ParameterizedTest
    @EnumSource(names = {"GZIP", "ZSTD"})
    void aTruncatedCompressedFileIsReportedAsCorrupt(Compression compression) throws IOException {
        for (int lineCount : new int[] {1, 2000}) {
            byte[] completeBytes =
                    compressFrames(compression, LINE.repeat(lineCount).getBytes(UTF_8));
            assertThatThrownBy(() -> writeAndReadFile("data", Arrays.copyOf(completeBytes, completeBytes.length - 3)))
                    .isInstanceOf(Failure.class)
                    .hasMessageStartingWith("data is corrupt");
        }
    }

    @Test
    void invalidBytesAreLocatedInsideACompressedFile() throws IOException {
        byte[] fileBytes =
                compressFrames(Compression.GZIP, LINE.repeat(1000).getBytes(UTF_8), LINE.getBytes(ISO_8859_1));
        assertThatThrownBy(() -> writeAndReadFile("data", fileBytes))
                .hasMessageStartingWith("data, line 1001, character 18: it has bytes that are not UTF-8");
    }

    @Test
    void unrecognizedContentIsParsedAsCsv() throws IOException {
        byte[] csv = "[Name],PartitionKey,RowKey\r\nx,p,r\r\n".getBytes(UTF_8);
        Entity entity = InputFileFixtures.createEntity("p", "r", Map.of("[Name]", Value.ofString("x")));
        assertThat(writeAndReadFile("data.json", csv)).containsExactly(entity);
        assertThat(writeAndReadFile("data", compressFrames(Compression.ZSTD, csv)))
                .containsExactly(entity);
    }

    @Test
    void jsonAfterACommentIsNotParsedAsCsv() {
        assertThatThrownBy(() -> writeAndReadFile("data", ("// orders\n" + LINE).getBytes(UTF_8)))
                .hasMessageStartingWith("data starts with a comment");
    }

    @Test
    void aWorkbookIsRejectedWithAHintToSaveAsCsv() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry("xl/workbook.xml"));
        }
        assertThatThrownBy(() -> writeAndReadFile("orders.csv", bytes.toByteArray()))
                .hasMessageContainingAll("orders.csv", "Save the sheet as CSV");
    }

    @Test
    void onlyJsonLinesMayBeEmpty() throws IOException {
        assertThat(writeAndReadFile("a.jsonl", new byte[0])).isEmpty();
        assertThat(writeAndReadFile("a.jsonl.gz", compressFrames(Compression.GZIP, new byte[0])))
                .isEmpty();
        assertThatThrownBy(() -> writeAndReadFile("a.json", "\uFEFF\r\n".getBytes(UTF_8)))
                .hasMessageStartingWith("a.json is empty");
        assertThatThrownBy(() -> writeAndReadFile("a.parquet", new byte[0]))
                .hasMessageStartingWith("a.parquet is empty");
    }

    @Test
    void aStandaloneParquetPartRoundTrips() throws IOException {
        List<Entity> entities = EdgeCaseEntities.getAllEntities();
        Path part =
                InputFileFixtures.writePart(new ParquetFormat(Compression.ZSTD), entities, directory.resolve("part"));
        var rows = InputFileFixtures.readRows(part, InputFileFixtures.DEFAULTS);
        assertThat(InputFileFixtures.collectEntities(rows)).isEqualTo(entities);
        assertThat(InputFileFixtures.collectLineNumbers(rows)).startsWith(1, 2).endsWith(entities.size());
        assertThatThrownBy(() -> InputFileFixtures.readRows(part, InputFileFixtures.createKeyOptions("V", "V")))
                .hasMessageContaining("has its own keys");
        byte[] gzipBytes = compressFrames(Compression.GZIP, Files.readAllBytes(part));
        assertThatThrownBy(() -> writeAndReadFile("part.gz", gzipBytes)).hasMessageContaining("Decompress it");
    }
}
