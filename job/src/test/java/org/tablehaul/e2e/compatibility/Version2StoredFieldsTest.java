package org.tablehaul.e2e.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.batch.core.repository.dao.DefaultExecutionContextSerializer;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.testing.DeltaTable;
import org.tablehaul.testing.Snapshots;
import org.tablehaul.testing.Sql;
import org.tablehaul.util.Json;

/**
 * Reads each JSON document of the version 2 samples into its record, writes it again and compares the fields. {@link
 * Json} ignores unknown fields, so a renamed record component would otherwise read as null, 0 or false with no error.
 * To rename a component, keep its stored name with {@code @JsonProperty}.
 *
 * <p>Most of the records are not public, so they are named by strings relative to {@code org.tablehaul}.
 */
class Version2StoredFieldsTest extends CommandTest {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    /** JSON pointers of the stored fields that this build ignores. */
    private static final Set<String> IGNORED_POINTERS = Set.of("/increment/takesNewer");

    @ParameterizedTest
    @CsvSource({
        "**/_manifest.json, snapshot.Manifest",
        "**/_work/*/_owner, snapshot.ExportRunMetadata",
        "**/_publish, snapshot.commit.CommitPlan"
    })
    void snapshotMetadataKeepsItsFields(String glob, String recordName) throws Exception {
        List<String> documents = new ArrayList<>();
        for (VersionSamples samples : List.of(VersionSamples.VERSION_2_COMPLETED, VersionSamples.VERSION_2_SQLITE)) {
            for (Path file : Snapshots.listFilesRecursively(samples.resolve("bucket"))) {
                if (file.getFileSystem().getPathMatcher("glob:" + glob).matches(file)) {
                    documents.add(Files.readString(file));
                }
            }
        }

        assertFieldsReadBack(documents, recordName);
    }

    @Test
    void theLinesOfAKeysFileKeepTheirFields() throws Exception {
        Path keysFile = VersionSamples.VERSION_2_COMPLETED.resolve("undo/Undone-rollback.keys.jsonl");

        assertFieldsReadBack(Files.readAllLines(keysFile), "jobs.sync.UndoKey");
    }

    @Test
    void aDeltaSchemaKeepsItsFields() throws Exception {
        DeltaTable table = new DeltaTable(VersionSamples.VERSION_2_COMPLETED.resolve("bucket/lake/Customers"));

        assertFieldsReadBack(
                List.of(table.readActions(0, "metaData")
                        .get(0)
                        .get("schemaString")
                        .asText()),
                "mirror.delta.DeltaSchema");
    }

    @ParameterizedTest
    @CsvSource({
        "JOB_PLAN, export, false, jobs.export.ExportPlan",
        "JOB_PLAN, import, false, jobs.load.ImportJob$Plan",
        "JOB_PLAN, copy, false, jobs.load.CopyJob$Plan",
        "JOB_PLAN, copy, true, jobs.sync.SyncPlan",
        "RESULT, export, false, jobs.export.ExportReport",
        "RESULT, purge, false, jobs.purge.PurgeReport",
        "RESULT, copy, false, jobs.load.LoadReport",
        "RESULT, copy, true, jobs.sync.SyncReport"
    })
    void plansAndReportsKeepTheirFields(String column, String command, boolean isSync, String recordName)
            throws Exception {
        String sql =
                "SELECT %1$s FROM TABLEHAUL_TASK WHERE %1$s LIKE '{%%' AND COMMAND LIKE '[\"%2$s\"%%' AND COMMAND %3$s '%%--sync=true%%'"
                        .formatted(column, command, isSync ? "LIKE" : "NOT LIKE");

        assertFieldsReadBack(queryRepositories(sql), recordName);
    }

    @ParameterizedTest
    @CsvSource({
        "tablehaul.parts, sink.ExportCheckpoint",
        "tablehaul.position, scan.ScanPosition",
        "tablehaul.lanes, source.SplitItemReader$Position",
        "tablehaul.purge, jobs.purge.PurgeReport",
        "tablehaul.load, jobs.load.LoadListener$Checkpoint"
    })
    void checkpointsKeepTheirFields(String contextKey, String recordName) throws Exception {
        List<String> documents = new ArrayList<>();
        for (String serializedContext : queryRepositories(
                "SELECT COALESCE(SERIALIZED_CONTEXT, SHORT_CONTEXT) FROM BATCH_STEP_EXECUTION_CONTEXT")) {
            Map<String, Object> entries = new DefaultExecutionContextSerializer()
                    .deserialize(new ByteArrayInputStream(serializedContext.getBytes(UTF_8)));
            if (entries.get(contextKey) instanceof String document) {
                documents.add(document);
            }
        }

        assertFieldsReadBack(documents, recordName);
    }

    private List<String> queryRepositories(String sql) throws IOException {
        List<String> values = new ArrayList<>();
        for (VersionSamples samples :
                List.of(VersionSamples.VERSION_2_SQLITE, VersionSamples.VERSION_2_SQLITE_ADDITIONAL)) {
            values.addAll(Sql.execute(samples.installSqliteRepository(cli), sql));
        }
        return values;
    }

    private static void assertFieldsReadBack(List<String> documents, String recordName)
            throws IOException, ClassNotFoundException {
        Class<?> type = Class.forName("org.tablehaul." + recordName);
        assertThat(documents).isNotEmpty();
        for (String document : documents) {
            String rewrittenDocument = Json.write(Json.read(document, type, recordName));
            assertThat(listValues("", MAPPER.readTree(rewrittenDocument)))
                    .as(recordName)
                    .containsAll(listValues("", MAPPER.readTree(document)));
        }
    }

    /** One {@code pointer=value} string for each scalar or empty container in {@code node}, which is at {@code pointer}. */
    private static List<String> listValues(String pointer, JsonNode node) {
        if (IGNORED_POINTERS.contains(pointer)) {
            return List.of();
        } else if (node.isEmpty()) {
            return List.of(pointer + "=" + node);
        }
        List<String> values = new ArrayList<>();
        node.forEachEntry((name, child) -> values.addAll(listValues(pointer + "/" + name, child)));
        for (int index = 0; node.isArray() && index < node.size(); index++) {
            values.addAll(listValues(pointer + "/" + index, node.get(index)));
        }
        return values;
    }
}
