package org.tablehaul.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.format.Compression;
import org.tablehaul.format.PartFiles;
import org.tablehaul.format.PartWriter;
import org.tablehaul.schema.TableSchema;
import org.tablehaul.testing.DuckDb;
import org.tablehaul.testing.EdgeCaseEntities;

/** Written entities are read back unchanged, by the part reader and by DuckDB. */
class RoundTripTest {
    @TempDir
    Path directory;

    static Stream<String> listCaseNames() {
        return EdgeCaseEntities.getCases().keySet().stream();
    }

    static LongStream listSeeds() {
        return LongStream.range(0, Long.getLong("seeds", 25));
    }

    private static List<Entity> createEntities(int rowCount, IntFunction<Map<String, Value>> propertyGenerator) {
        return IntStream.range(0, rowCount)
                .mapToObj(row -> new Entity(new EntityKey("p", "" + row), propertyGenerator.apply(row)))
                .toList();
    }

    private static void assertContainsExactly(Path part, TableSchema schema, List<Entity> entities) throws IOException {
        assertThat(Parts.readEntities(part)).isEqualTo(entities);
        assertThat(DuckDb.readEntities(part, schema.listColumns())).isEqualTo(entities);
    }

    private Path getPartPath() {
        return directory.resolve("part.parquet");
    }

    @ParameterizedTest
    @MethodSource("listCaseNames")
    void edgeCaseValuesRoundTrip(String name) throws IOException {
        List<Entity> entities = EdgeCaseEntities.getCases().get(name);
        assertContainsExactly(getPartPath(), Parts.writePart(getPartPath(), entities, 1), entities);
    }

    @ParameterizedTest
    @EnumSource
    void everyCompressionRoundTrips(Compression compression) throws IOException {
        List<Entity> entities = EdgeCaseEntities.getAllEntities();
        assertContainsExactly(
                getPartPath(),
                Parts.writePart(new ParquetFormat(compression), getPartPath(), TableSchema.EMPTY, entities, 7),
                entities);
        assertThat(DuckDb.queryFirstColumn(
                        "SELECT DISTINCT compression FROM parquet_metadata(" + DuckDb.quotePath(getPartPath()) + ")"))
                .containsExactly(compression == Compression.NONE ? "UNCOMPRESSED" : compression.name());
    }

    @ParameterizedTest
    @MethodSource("listSeeds")
    void anyOrderAndAnySplitGiveOneSchemaAndTheSameEntities(long seed) throws IOException {
        Random random = new Random(seed * 1_000_003);
        List<Entity> entities =
                new ArrayList<>(EdgeCaseEntities.generateEntities(random.nextLong(), random.nextInt(1500)));
        TableSchema completeSchema = TableSchema.EMPTY.widen(EntityBlock.of(entities));
        if (random.nextBoolean()) {
            Collections.shuffle(entities, random);
        }
        TableSchema mergedSchema = TableSchema.EMPTY;
        Path referencePart = directory.resolve("direct.parquet");
        Parts.writePart(Parts.ZSTD, referencePart, completeSchema, List.of(), 1);
        int startIndex = 0;
        do {
            List<Entity> slice =
                    entities.subList(startIndex, Math.min(entities.size(), startIndex + random.nextInt(1200)));
            TableSchema minSchema = random.nextBoolean() ? mergedSchema : TableSchema.EMPTY;
            mergedSchema = mergedSchema.widen(
                    Parts.writePart(Parts.ZSTD, getPartPath(), minSchema, slice, 1 + random.nextInt(300)));
            assertThat(Parts.readEntities(getPartPath())).isEqualTo(slice);

            Path rewrittenPart =
                    Parts.rewriteWithSchema(getPartPath(), completeSchema, directory.resolve("conformed.parquet"));
            assertContainsExactly(rewrittenPart, completeSchema, slice);
            assertThat(querySchemaAndMetadata(rewrittenPart)).isEqualTo(querySchemaAndMetadata(referencePart));
            startIndex += slice.size();
        } while (startIndex < entities.size());
        assertThat(mergedSchema).isEqualTo(completeSchema);
    }

    private static List<Object> querySchemaAndMetadata(Path part) {
        return List.of(
                DuckDb.query("SELECT * EXCLUDE file_name FROM parquet_schema(" + DuckDb.quotePath(part) + ")"),
                DuckDb.query("SELECT key, value FROM parquet_kv_metadata(" + DuckDb.quotePath(part) + ")"));
    }

    @Test
    void aPartWithNoRowsIsValid() throws IOException {
        assertContainsExactly(getPartPath(), Parts.writePart(getPartPath(), List.of(), 1), List.of());
        assertThat(DuckDb.queryFirstColumn("DESCRIBE FROM " + DuckDb.quotePath(getPartPath())))
                .containsExactly("PartitionKey", "RowKey", "Timestamp");
    }

    @Test
    void multiPageColumnsRoundTripAfterDictionaryFallbackAndTypeChange() throws IOException {
        Random random = new Random(1);
        String padding = "x".repeat(400);
        List<Entity> entities = createEntities(32_000, row -> {
            Map<String, Value> properties = new HashMap<>();
            properties.put("Text", Value.ofString(padding + (row < 8000 ? row % 9 : row)));
            properties.put("Drifts", row < 31_000 ? Value.ofInt32(row % 500) : Value.ofDouble(row));
            properties.put("Int32", Value.ofInt32(row < 15_000 ? row : random.nextInt()));
            properties.put("Int64", Value.ofInt64(row < 15_000 ? row : random.nextLong()));
            if (row < 100 || row % 5000 == 0) {
                properties.put("Fades", Value.ofInt32(row % 3));
            }
            return properties;
        });
        assertContainsExactly(getPartPath(), Parts.writePart(getPartPath(), entities, 1000), entities);
        assertThat(DuckDb.queryFirstColumn("SELECT encodings FROM parquet_metadata(" + DuckDb.quotePath(getPartPath())
                        + ") WHERE path_in_schema = 'Text'"))
                .singleElement()
                .asString()
                .contains("PLAIN_DICTIONARY")
                .containsPattern("\\bPLAIN\\b");
    }

    @Test
    void onlyColumnsWhoseValuesRepeatHaveADictionary() throws IOException {
        List<Entity> entities = createEntities(
                10_000, row -> Map.of("Zero", Value.ofDouble(row % 2 == 0 ? 0.0 : -0.0), "Unique", Value.ofInt64(row)));

        assertContainsExactly(getPartPath(), Parts.writePart(getPartPath(), entities, 1000), entities);
        String metadataTable = "parquet_metadata(" + DuckDb.quotePath(getPartPath()) + ")";
        assertThat(DuckDb.queryFirstColumn(
                        "SELECT path_in_schema FROM " + metadataTable + " WHERE dictionary_page_offset > 0"))
                .containsExactly("PartitionKey", "Zero");
        assertThat(DuckDb.queryFirstColumn("SELECT unnest(string_split(encodings, ', ')) FROM " + metadataTable))
                .isSubsetOf("PLAIN", "PLAIN_DICTIONARY", "RLE", "BIT_PACKED");
    }

    @Test
    void largeEntitiesDoNotInflateTheSizeEstimate() throws IOException {
        Value text = Value.ofString("x".repeat(30_000));
        try (PartWriter writer = Parts.ZSTD.createWriter(OutputStream.nullOutputStream(), TableSchema.EMPTY)) {
            writer.append(EntityBlock.of(createEntities(100, row -> Map.of("V", text))));

            assertThat(writer.estimateByteCount()).isLessThan(450_000);
        }
    }

    /**
     * A reader holds one page of each column, so a part's size estimate must end the part before those pages exceed
     * the reader's memory limit.
     */
    @Test
    void valuesThatCompressWellStillCountTowardsAPartsSize() throws IOException {
        Value text = Value.ofString("x".repeat(30_000));
        try (PartWriter writer = Parts.ZSTD.createWriter(OutputStream.nullOutputStream(), TableSchema.EMPTY)) {
            writer.append(EntityBlock.of(createEntities(1000, row -> Map.of("P" + row, text))));

            assertThat(writer.estimateByteCount()).isGreaterThan(1000 * 30_000);
        }
    }

    @Test
    void thousandsOfSparseColumnsStaySmall() throws IOException {
        List<Entity> entities = createEntities(6000, row -> Map.of("P" + row * 7 % 2000, Value.ofInt32(row)));
        Parts.writePart(getPartPath(), entities, 1000);
        assertThat(Parts.readEntities(getPartPath())).isEqualTo(entities);
        assertThat(Files.size(getPartPath())).isLessThan(2000 * 500);
    }

    @Test
    void largeEntitiesAreReadInBlocksOfAFewMegabytes() throws IOException {
        List<Entity> entities = createEntities(12, row -> {
            Map<String, Value> properties = new HashMap<>();
            for (int i = 0; i < 15; i++) {
                properties.put("P" + i, Value.ofString(row + "漢".repeat(32_000)));
            }
            return properties;
        });
        Parts.writePart(getPartPath(), entities, 12);
        assertThat(Parts.readEntities(getPartPath())).isEqualTo(entities);
        assertThat(PartFiles.readBlocks(Parts.ZSTD, getPartPath())).allMatch(block -> block.getMemoryBytes() < 8 << 20);
    }
}
