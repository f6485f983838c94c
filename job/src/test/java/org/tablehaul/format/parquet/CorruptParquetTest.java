package org.tablehaul.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetFileWriter.Mode;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.base.Failure;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.format.PartReader;
import org.tablehaul.input.InputFileFixtures;
import org.tablehaul.schema.TableSchema;

class CorruptParquetTest {
    private static final List<Entity> ENTITIES = IntStream.range(0, 40)
            .mapToObj(row -> new Entity(
                    new EntityKey("p", "row" + row),
                    row % 3 == 0 ? Map.of() : Map.of("V", row % 2 == 0 ? Value.ofInt32(row) : Value.ofInt64(7)),
                    OptionalLong.of(row * 1001L)))
            .toList();

    @TempDir
    Path directory;

    private Path part;
    private TableSchema schema;
    private byte[] partBytes;

    @BeforeEach
    void writePart() throws IOException {
        part = directory.resolve("part-7.parquet");
        schema = Parts.writePart(part, ENTITIES, 40);
        partBytes = Files.readAllBytes(part);
    }

    @Test
    void aChangedByteNeverChangesAnEntity() throws IOException {
        int rejectedCount = 0;
        for (int offset = 0; offset < partBytes.length; offset++) {
            byte[] modifiedBytes = partBytes.clone();
            modifiedBytes[offset] ^= (byte) (1 << offset % 8);
            Files.write(part, modifiedBytes);
            try {
                assertThat(Parts.readEntities(part)).as("byte %d", offset).isEqualTo(ENTITIES);
            } catch (Failure e) {
                assertThat(e).hasMessageContaining("part-7.parquet");
                rejectedCount++;
            }
        }
        // The other bytes are only for other readers: statistics, page indexes, and the Parquet and Avro schemas.
        assertThat(rejectedCount).isGreaterThan(partBytes.length / 3);
    }

    @Test
    void aTruncatedPartIsRejected() throws IOException {
        for (int length : List.of(0, 4, partBytes.length / 2, partBytes.length - 1)) {
            Files.write(part, Arrays.copyOf(partBytes, length));
            assertThatThrownBy(() -> Parts.readEntities(part))
                    .isInstanceOf(Failure.class)
                    .hasMessageContainingAll("part-7.parquet", "truncated");
        }
    }

    @Test
    void aSchemaRewriteDoesNotCopyACorruptPage() throws IOException {
        partBytes[30] ^= 1;
        Files.write(part, partBytes);
        assertThatThrownBy(() -> Parts.rewriteWithSchema(part, schema, directory.resolve("copy")))
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("part-7.parquet", "checksum");
    }

    @Test
    void aSchemaRewriteRejectsATargetWithoutAProperty() {
        assertThatThrownBy(() -> Parts.rewriteWithSchema(part, TableSchema.EMPTY, directory.resolve("copy")))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aChannelErrorIsNotReportedAsCorruption() throws IOException {
        PartReader reader;
        try (SeekableByteChannel in = Files.newByteChannel(part)) {
            reader = Parts.ZSTD.open(in, "part");
        }
        assertThatThrownBy(reader::next).isInstanceOf(ClosedChannelException.class);
    }

    /** A crafted page can have a valid checksum. Each of these would allocate a gigabyte or more. */
    @ParameterizedTest
    @CsvSource({
        "a packed run of levels,      PLAIN,                   05000000 8180808002",
        "a packed run of indexes,     RLE_DICTIONARY,          02000000 0401 01 8180808002",
        "a count of lengths,          DELTA_LENGTH_BYTE_ARRAY, 02000000 0401 8001 04 8080808002 00",
        "a count of miniblocks,       DELTA_LENGTH_BYTE_ARRAY, 02000000 0401 00 8080808002 01 00",
        "a count of prefixes,         DELTA_BYTE_ARRAY,        02000000 0401 8001 04 8080808002 00",
        "a shared prefix,             DELTA_BYTE_ARRAY,        02000000 0401 8001 04 01 8080808008 8001 04 01 00",
        "a count of suffixes,         DELTA_BYTE_ARRAY,        02000000 0401 8001 04 01 00 8001 04 8080808002 00"
    })
    void aSizeDeclaredInAPageCannotExceedTheMemoryLimit(String description, Encoding encoding, String hex)
            throws IOException {
        MessageType parquetSchema = MessageTypeParser.parseMessageType("message row { optional binary Key (STRING); }");
        ColumnDescriptor column = parquetSchema.getColumns().get(0);
        BytesInput page = BytesInput.from(HexFormat.of().parseHex(hex.replace(" ", "")));
        Path file = directory.resolve("hostile.parquet");
        try (var writer =
                new ParquetFileWriter(new LocalOutputFile(file), parquetSchema, Mode.CREATE, 0, 0, 64, 64, true)) {
            writer.start();
            writer.startBlock(2);
            writer.startColumn(column, 2, CompressionCodecName.UNCOMPRESSED);
            Statistics<?> noStatistics = Statistics.noopStats(column.getPrimitiveType());
            writer.writeDataPage(2, (int) page.size(), page, noStatistics, 2, Encoding.RLE, Encoding.RLE, encoding);
            writer.endColumn();
            writer.endBlock();
            writer.end(Map.of());
        }

        assertThatThrownBy(
                        () -> InputFileFixtures.readRows(file, InputFileFixtures.createKeyOptions("Key", "Key")),
                        description)
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("hostile.parquet", "more than 128 MiB");
    }
}
