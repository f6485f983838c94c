package org.tablehaul.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.tablehaul.entity.Value.ofInt32;
import static org.tablehaul.entity.Value.ofString;
import static org.tablehaul.format.csv.CsvFiles.DEFAULT;
import static org.tablehaul.format.csv.CsvFiles.PLAIN;
import static org.tablehaul.input.InputFileFixtures.createEntity;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.base.Failure;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.entity.Value;
import org.tablehaul.format.Compression;
import org.tablehaul.format.PartFiles;
import org.tablehaul.format.PartReader;
import org.tablehaul.format.PartWriter;
import org.tablehaul.input.InputFileFixtures;
import org.tablehaul.schema.TableSchema;
import org.tablehaul.testing.DuckDb;
import org.tablehaul.testing.EdgeCaseEntities;
import org.tablehaul.testing.Mutations;
import org.tablehaul.util.Json;

class CsvFormatTest {
    private static final List<CsvStyle> STYLES =
            List.of(DEFAULT, new CsvStyle(true, false), new CsvStyle(false, true), new CsvStyle(false, false));
    private static final List<Compression> COMPRESSIONS = List.of(Compression.NONE, Compression.GZIP, Compression.ZSTD);

    @TempDir
    Path directory;

    @Test
    void edgeCaseValuesRoundTripInEveryStyleAndCompression() throws IOException {
        List<Entity> entities = new ArrayList<>(EdgeCaseEntities.getAllEntities());
        entities.add(createEntity("=a", "@b", Map.of("Text", ofString("'=x"), "Raw", ofString("\t=\"y\""))));
        for (String name : List.of("=sum", "a@type", FormulaGuard.LIST_COLUMN, " a", "", "50%", "a b+c", "a,\"b\"\n")) {
            entities.add(createEntity("names", name, Map.of(name, ofString("-x"))));
        }
        for (CsvStyle style : STYLES) {
            for (Compression compression : COMPRESSIONS) {
                assertRoundTrip(entities, 7, style, compression);
            }
        }
    }

    @Test
    void generatedTablesRoundTrip() throws IOException {
        for (int seed = 0; seed < 48; seed++) {
            assertRoundTrip(
                    EdgeCaseEntities.generateEntities(seed, seed * 4),
                    1 + seed,
                    STYLES.get(seed % 4),
                    COMPRESSIONS.get(seed % 3));
        }
    }

    @Test
    void largeEntitiesAndTenThousandColumnsRoundTrip() throws IOException {
        List<Entity> entities = new ArrayList<>();
        for (int row = 0; row < 50; row++) {
            Map<String, Value> properties = new HashMap<>();
            for (int i = 0; i < 200; i++) {
                properties.put("P" + (row * 200 + i), ofString(row < 3 ? "\"漢".repeat(1200) : "v"));
            }
            entities.add(createEntity("p", "" + row, properties));
        }
        assertRoundTrip(entities, 25, DEFAULT, Compression.NONE);
    }

    private void assertRoundTrip(List<Entity> entities, int blockSize, CsvStyle style, Compression compression)
            throws IOException {
        CsvFormat format = new CsvFormat(compression, style);
        TableSchema schema =
                TableSchema.of(TableSchema.EMPTY.widen(EntityBlock.of(entities)).listColumns());
        List<Entity> partEntities = new ArrayList<>();
        List<Entity> inputFileEntities = new ArrayList<>();
        Set<PartHeader> headers = new HashSet<>();
        for (Path part : CsvFiles.exportParts(format, entities, blockSize, directory)) {
            partEntities.addAll(PartFiles.readEntities(format, part));
            inputFileEntities.addAll(InputFileFixtures.readEntities(part));
            try (SeekableByteChannel in = Files.newByteChannel(part);
                    CsvPartReader reader = (CsvPartReader) format.open(in, "part")) {
                assertThat(reader.hasSchema(schema)).isTrue();
                headers.add(reader.getHeader());
            }
        }
        List<Entity> expected = style.typeColumns()
                ? entities
                : entities.stream().map(CsvFormatTest::convertValuesToStrings).toList();
        assertThat(headers).hasSize(1);
        assertThat(partEntities).isEqualTo(expected);
        assertThat(inputFileEntities).isEqualTo(InputFileFixtures.removeTimestamps(expected));
    }

    private static Entity convertValuesToStrings(Entity entity) {
        Map<String, Value> texts = new HashMap<>();
        entity.properties().forEach((name, value) -> texts.put(name, ofString(value.text())));
        return new Entity(entity.key(), texts, entity.timestamp());
    }

    @Test
    void usesStorageExplorerLayoutAndListsOnlyGuardedProperties() throws IOException {
        List<Entity> entities = List.of(
                createEntity("", "1", Map.of("A", ofString(""), "B", ofInt32(-1))),
                createEntity("p", "=r", Map.of("A", ofString("@a"), "B", ofString("'=x"))));
        assertThat(CsvFiles.formatAsCsv(DEFAULT, entities)).isEqualTo("""
                PartitionKey,RowKey,Timestamp,A,A@type,B,B@type,tablehaul@guarded\r
                "",1,,"",String,-1,Int32,\r
                p,"'=r",,"'@a",String,'=x,String,RowKey A\r
                """);
        assertThat(CsvFiles.formatAsCsv(new CsvStyle(false, false), entities))
                .isEqualTo("PartitionKey,RowKey,Timestamp,A,B\r\n\"\",1,,\"\",-1\r\np,=r,,@a,'=x\r\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"=1+1", "=A1", "+cmd|x", "-2+A1", "@SUM(1)", "\t=x", "\r=x", "  -x", "＝x", "-é", "=\nx"})
    void guardsAFormula(String text) throws IOException {
        assertThat(CsvFiles.formatAsCsv(DEFAULT, List.of(createEntity("p", text, Map.of()))))
                .contains("\"'" + text + "\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"+1 (555) 010-9999", "-5", "-1.5e-3", "-", "===", "-5 €", "a=b", "'=x", "\tx", "ｘ"})
    void doesNotEscapeNonFormulaText(String text) throws IOException {
        assertThat(CsvFiles.formatAsCsv(DEFAULT, List.of(createEntity("p", text, Map.of()))))
                .contains(text)
                .doesNotContain("'" + text, FormulaGuard.LIST_COLUMN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a,b", "a;b", "a\tb", "a\nb", " a", "a ", "#a"})
    void quotesAKeyThatOtherToolsWouldMisread(String key) throws IOException {
        assertThat(CsvFiles.formatAsCsv(
                        DEFAULT, List.of(createEntity("first", "r", Map.of()), createEntity(key, "r", Map.of()))))
                .endsWith("\r\n\"first\",r,\r\n\"" + key + "\",r,\r\n");
    }

    @Test
    void guardsANameInTheHeader() throws IOException {
        assertThat(CsvFiles.formatAsCsv(DEFAULT, List.of(createEntity("p", "r", Map.of("=A1", ofInt32(1))))))
                .startsWith("PartitionKey,RowKey,Timestamp,%3DA1,%3DA1@type,tablehaul@guarded\r\n");
    }

    @Test
    void aPartEndsOnlyWhenItsHeaderWouldChange() throws IOException {
        try (PartWriter writer = PLAIN.createWriter(OutputStream.nullOutputStream(), TableSchema.EMPTY)) {
            assertThat(writer.append(createBlock("A", ofInt32(1)))).isTrue();
            assertThat(writer.append(createBlock("A", ofString("x")))).isTrue();
            long byteCount = writer.estimateByteCount();
            assertThat(writer.append(createBlock("B", ofInt32(1)))).isFalse();
            assertThat(writer.append(createBlock("A", ofString("=x")))).isFalse();
            assertThat(writer.estimateByteCount()).isPositive().isEqualTo(byteCount);
            assertThat(writer.finish())
                    .isEqualTo(TableSchema.EMPTY
                            .widen(createBlock("A", ofInt32(1)))
                            .widen(createBlock("A", ofString("x"))));
        }
    }

    @Test
    void guardedTextFlagIsPreservedInACheckpoint() {
        TableSchema guardedSchema = TableSchema.EMPTY.withGuardedText();
        assertThat(Json.read(Json.write(guardedSchema), TableSchema.class, "checkpoint"))
                .isEqualTo(guardedSchema);
        assertThat(guardedSchema.computeFingerprint()).isNotEqualTo(TableSchema.EMPTY.computeFingerprint());
    }

    @Test
    void aPartDoesNotMatchASchemaWithOtherProperties() throws IOException {
        Path part = CsvFiles.exportParts(PLAIN, createBlock("A", ofInt32(1)).entities(), 1, directory)
                .get(0);
        try (SeekableByteChannel in = Files.newByteChannel(part);
                PartReader reader = PLAIN.open(in, "part")) {
            assertThat(reader.hasSchema(TableSchema.EMPTY)).isFalse();
            assertThatThrownBy(() ->
                            PLAIN.rewriteWithSchema(in, "part", TableSchema.EMPTY, OutputStream.nullOutputStream()))
                    .isInstanceOf(IllegalArgumentException.class);
        }
    }

    private static EntityBlock createBlock(String name, Value value) {
        return EntityBlock.of(List.of(createEntity("p", "r", Map.of(name, value))));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"p,r,,1", "p,r,,1,", "p,r,,,Int32", "p,r,,1 000,Int32", "p,r,soon,1,Int32", "\r\n", "p,\"r"})
    void aMalformedRowIsReportedAsCorruption(String row) throws IOException {
        Path part = Files.writeString(
                directory.resolve("a.csv"), "PartitionKey,RowKey,Timestamp,A,A@type\r\n" + row, UTF_8);
        assertThatThrownBy(() -> PartFiles.readEntities(PLAIN, part))
                .isInstanceOf(Failure.class)
                .hasMessageStartingWith("the part a.csv is corrupt: line 2, column ");
    }

    @Test
    void invalidUtf8IsReportedAsCorruption() throws IOException {
        Path part = Files.writeString(directory.resolve("a.csv"), "PartitionKey,RowKey,Timestamp\r\np,é,", ISO_8859_1);
        assertThatThrownBy(() -> PartFiles.readEntities(PLAIN, part))
                .hasMessageStartingWith("the part a.csv is corrupt: it has bytes that are not UTF-8");
    }

    @Test
    void mutatedPartsParseOrThrowAFailure() throws IOException {
        Random random = new Random(1);
        for (Compression compression : COMPRESSIONS) {
            CsvFormat format = new CsvFormat(compression, DEFAULT);
            Path part = CsvFiles.exportParts(format, EdgeCaseEntities.generateEntities(5, 6), 6, directory)
                    .get(0);
            byte[] originalBytes = Files.readAllBytes(part);
            int failureCount = 0;
            for (int i = 0; i < 100; i++) {
                Files.write(part, Mutations.mutateBytes(originalBytes, random));
                try {
                    PartFiles.readEntities(format, part);
                } catch (Failure e) {
                    assertThat(e).hasMessageContaining("is corrupt");
                    failureCount++;
                }
            }
            assertThat(failureCount).isPositive();
        }
    }

    @Test
    void duckDbReadsEdgeCaseValuesWithNoOptions() throws IOException {
        List<Entity> entities = new ArrayList<>(EdgeCaseEntities.getAllEntities());
        entities.add(createEntity("=a", "@b", Map.of()));
        Path part = CsvFiles.exportParts(new CsvFormat(Compression.GZIP, DEFAULT), entities, 1000, directory)
                .get(0);
        assertThat(DuckDb.queryFirstColumn("SELECT Raw FROM read_csv(" + DuckDb.quotePath(part) + ")"))
                .isEqualTo(entities.stream()
                        .map(entity -> entity.properties().get("Raw"))
                        .map(value -> value == null ? null : value.text())
                        .toList());
    }

    @Test
    void duckDbReadsQuotesThatComeOnlyAfterItsSample() throws IOException {
        List<Entity> entities = new ArrayList<>();
        for (int row = 0; row < 30_000; row++) {
            entities.add(createEntity("p", "r" + row, Map.of("A", ofString("x"))));
        }
        entities.add(createEntity("p", "s", Map.of("A", ofString("a,\"b\"\nc"))));
        Path part = CsvFiles.exportParts(PLAIN, entities, 1000, directory).get(0);
        assertThat(DuckDb.queryFirstColumn("SELECT A FROM read_csv(" + DuckDb.quotePath(part) + ") WHERE RowKey = 's'"))
                .containsExactly("a,\"b\"\nc");
    }
}
