package org.tablehaul.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tablehaul.base.Failure;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.entity.Value;
import org.tablehaul.format.Compression;
import org.tablehaul.format.PartFiles;
import org.tablehaul.format.PartFormat;
import org.tablehaul.format.PartReader;
import org.tablehaul.format.PartWriter;
import org.tablehaul.input.InputFileFixtures;
import org.tablehaul.schema.TableSchema;
import org.tablehaul.testing.EdgeCaseEntities;

class JsonLinesTest {
    @TempDir
    Path directory;

    private Path writePart(Compression compression, List<Entity> entities) throws IOException {
        return InputFileFixtures.writePart(new JsonLinesFormat(compression), entities, directory.resolve("part.jsonl"));
    }

    private static List<Entity> readPart(Compression compression, Path part) throws IOException {
        return PartFiles.readEntities(new JsonLinesFormat(compression), part);
    }

    private void assertRoundTrip(Compression compression, List<Entity> entities) throws IOException {
        Path part = writePart(compression, entities);
        assertThat(readPart(compression, part)).isEqualTo(entities);
        assertThat(InputFileFixtures.readEntities(part)).isEqualTo(InputFileFixtures.removeTimestamps(entities));
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "GZIP", "ZSTD"})
    void entitiesRoundTripAsASnapshotPartAndAsAnInputFile(Compression compression) throws IOException {
        assertRoundTrip(compression, List.of());
        assertRoundTrip(compression, EdgeCaseEntities.getAllEntities());
        for (long seed = 0; seed < Long.getLong("seeds", 15); seed++) {
            assertRoundTrip(compression, EdgeCaseEntities.generateEntities(seed, seed == 0 ? 2001 : 60));
        }
    }

    @Test
    void textStaysReadableAndOnOneLine() throws IOException {
        Entity entity = InputFileFixtures.createEntity(
                "é", "1", Map.of("名😀", Value.ofString("漢😀\r\n"), "N", Value.ofInt64(3)));
        assertThat(writePart(Compression.NONE, List.of(entity))).content(UTF_8).isEqualTo("""
                {"PartitionKey":"é","RowKey":"1","N@odata.type":"Edm.Int64","N":"3","名😀":"漢😀\\r\\n"}
                """);
    }

    @Test
    void theWriterTracksSchemaAndSizeAndWritesNothingWhenAborted() throws IOException {
        EntityBlock block = EntityBlock.of(EdgeCaseEntities.getAllEntities());
        PartFormat format = new JsonLinesFormat(Compression.GZIP);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (PartWriter writer = format.createWriter(out, TableSchema.EMPTY)) {
            writer.append(block);
            assertThat(writer.finish()).isEqualTo(TableSchema.EMPTY.widen(block));
            assertThat(writer.estimateByteCount()).isEqualTo(out.size());
        }
        PartWriter abortedWriter = format.createWriter(out, TableSchema.EMPTY);
        abortedWriter.append(block);
        int size = out.size();
        abortedWriter.close();
        assertThat(out.size()).isEqualTo(size);
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "GZIP", "ZSTD"})
    void aCorruptionErrorNamesThePart(Compression compression) throws IOException {
        Path part = writePart(compression, EdgeCaseEntities.getAllEntities());
        byte[] originalBytes = Files.readAllBytes(part);
        byte[] modifiedBytes = originalBytes.clone();
        Arrays.fill(modifiedBytes, originalBytes.length / 2, originalBytes.length / 2 + 8, (byte) 0);
        for (byte[] corruptBytes :
                List.of(Arrays.copyOf(originalBytes, originalBytes.length - 2), modifiedBytes, "[1]".getBytes(UTF_8))) {
            Files.write(part, corruptBytes);
            assertThatThrownBy(() -> readPart(compression, part))
                    .isInstanceOf(Failure.class)
                    .hasMessageStartingWith("the part part.jsonl is corrupt");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "GZIP", "ZSTD"})
    void aChannelErrorIsNotReportedAsCorruption(Compression compression) throws IOException {
        SeekableByteChannel in = Files.newByteChannel(writePart(compression, EdgeCaseEntities.getAllEntities()));
        try (PartReader reader = new JsonLinesFormat(compression).open(in, "part")) {
            in.close();
            assertThatThrownBy(reader::next).isInstanceOf(java.nio.channels.ClosedChannelException.class);
        }
    }
}
