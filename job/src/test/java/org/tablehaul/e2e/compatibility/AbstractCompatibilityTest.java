package org.tablehaul.e2e.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.storage.FakeS3Bucket;
import org.tablehaul.testing.Snapshots;

/** Base class for tests that run this build on the {@link VersionSamples} of a released build. */
abstract class AbstractCompatibilityTest extends CommandTest {
    /** The options with which the samples' killed commands ran. */
    static final List<Object> SERIAL_OPTIONS = List.of("--concurrency", 1, "--checkpoint-every", "0s");

    static final List<Object> PAGED_OPTIONS = List.of(SERIAL_OPTIONS, "--page-size", 40);

    final VersionSamples samples;
    final Instant upgradeTime;

    private FakeS3Bucket bucket;

    private volatile Duration clockOffset = Duration.ZERO;
    private int restoreCount;

    AbstractCompatibilityTest(VersionSamples samples) {
        this.samples = samples;
        upgradeTime = samples.getUpgradeTime();
    }

    @BeforeEach
    void setUpUpgradeEnvironment() {
        setClocks(upgradeTime);
        cli.setVariable("TABLEHAUL_REJECTS", home.toString());
    }

    @AfterEach
    void closeBucket() {
        if (bucket != null) {
            bucket.close();
        }
    }

    void setClocks(Instant time) {
        clockOffset = Duration.between(Instant.now(), time);
        cli.setClockOffset(clockOffset);
        service.setClockOffset(clockOffset);
    }

    Instant getCurrentTime() {
        return Instant.now().plus(clockOffset);
    }

    /**
     * Copies {@code sampleDirectory} and sets the modification times, which Git does not preserve. They determine a
     * staged snapshot's age and validate the entries of {@code _catalog}.
     */
    void copyToBackups(String sampleDirectory) throws IOException {
        Path directory = samples.resolve(sampleDirectory);
        for (Path file : Snapshots.listFilesRecursively(directory)) {
            Path targetFile = backupRoot.resolve(directory.relativize(file));
            Files.createDirectories(targetFile.getParent());
            Files.setLastModifiedTime(Files.copy(file, targetFile), FileTime.from(upgradeTime));
        }
    }

    /** Serves a copy of the samples' {@code bucket} directory at {@link FakeS3Bucket#ADDRESS}. */
    void serveBucket() throws IOException {
        copyToBackups("bucket");
        bucket = new FakeS3Bucket(backupRoot, this::getCurrentTime, () -> true);
        bucket.configureCli(cli);
    }

    /**
     * Copies the samples' {@code undo} directory, and returns the copy. A keys file records the endpoint of its table,
     * so the port is replaced with that of this test's service.
     */
    Path copyUndoFiles() throws IOException {
        Path directory = Files.createDirectories(home.resolve("undo"));
        for (Path file : Snapshots.listFilesRecursively(samples.resolve("undo"))) {
            Files.writeString(
                    directory.resolve(file.getFileName()),
                    Files.readString(file).replaceAll("http://127\\.0\\.0\\.1:\\d+/simaccount", service.getEndpoint()));
        }
        return directory;
    }

    void replaceTable(String tableName, List<Entity> entities) {
        if (service.getTableNames().contains(tableName)) {
            service.dropTable(tableName);
        }
        service.getOrCreateTable(tableName).putAll(entities);
    }

    /**
     * Repeats the queries of a killed scan, because the simulated service accepts only continuation tokens that it has
     * issued.
     */
    void reissueTokens(String tableName, String filter) throws IOException, InterruptedException {
        HttpClient client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        String query = service.getEndpoint() + "/" + tableName + "()?$top=40&" + service.createAccountSas("r")
                + (filter.isEmpty() ? "" : "&$filter=" + URLEncoder.encode(filter, UTF_8));
        String token = "";
        do {
            HttpRequest request = HttpRequest.newBuilder(URI.create(query + token))
                    .header("Accept", "application/json;odata=minimalmetadata")
                    .header("x-ms-version", "2019-02-02")
                    .build();
            HttpHeaders responseHeaders =
                    client.send(request, HttpResponse.BodyHandlers.discarding()).headers();
            token = Stream.of("NextPartitionKey", "NextRowKey")
                    .flatMap(name -> responseHeaders.firstValue("x-ms-continuation-" + name).stream()
                            .map(value -> "&" + name + "=" + value))
                    .collect(Collectors.joining());
        } while (!token.isEmpty());
    }

    /**
     * Asserts that an import with {@code sourceArguments} into a new table writes exactly {@code expected}, and reads
     * no entity twice.
     */
    void assertRestores(List<Entity> expected, Object... sourceArguments) {
        String tableName = "Restore" + ++restoreCount;
        JsonNode report = cli.run("import", List.of(sourceArguments), "--table", tableName, "--json")
                .assertExitCode(0)
                .getFirstTable();
        assertTableEquals(tableName, expected);
        assertThat(report.get("entities").asInt()).isEqualTo(expected.size());
    }

    /**
     * Asserts that an import of a sync's undo and keys files makes the table {@code tableName} equal to {@code
     * expected}.
     */
    void assertUndoRestores(List<Entity> expected, String tableName, Object undoFile, Object keysFile) {
        cli.run("import", undoFile, "--table", tableName, "--sync", "--keys", keysFile, "--yes", "--undo", home)
                .assertExitCode(0);
        assertTableEquals(tableName, expected);
    }

    /** Asserts that each key and Timestamp in a table's newest snapshot occurs nowhere else in {@code tableDirectory}. */
    static void assertNewestRepeatsNoVersion(Path tableDirectory) {
        List<List<String>> versionsBySnapshot = Snapshots.listSnapshots(tableDirectory).stream()
                .map(snapshot -> Snapshots.readEntities(snapshot).stream()
                        .map(entity -> entity.key() + " " + entity.timestamp())
                        .toList())
                .toList();
        assertThat(versionsBySnapshot.get(versionsBySnapshot.size() - 1))
                .isNotEmpty()
                .doesNotHaveDuplicates()
                .doesNotContainAnyElementsOf(versionsBySnapshot.subList(0, versionsBySnapshot.size() - 1).stream()
                        .flatMap(List::stream)
                        .toList());
    }

    void assertTableEquals(String tableName, List<Entity> expected) {
        assertThat(service.getOrCreateTable(tableName).listEntities())
                .containsExactlyElementsOf(
                        expected.stream().map(Entity::withoutTimestamp).toList());
    }

    /** Returns {@code fields} of each snapshot of {@code tableName}, oldest first. */
    List<String> listSnapshotFields(Object location, String tableName, String... fields) {
        return formatRows(
                cli.run("snapshots", location, tableName, "--json")
                        .assertExitCode(0)
                        .parseJson()
                        .get("snapshots"),
                fields);
    }

    /** Returns {@code fields} of each table of each run, newest first. */
    List<String> listRunFields(String... fields) {
        return formatRows(cli.run("runs", "--json").assertExitCode(0).parseJson(), fields);
    }

    /** Returns one line for each element of {@code objects}, with the values of {@code fields}. */
    static List<String> formatRows(JsonNode objects, String... fields) {
        return objects.valueStream().map(object -> formatRow(object, fields)).toList();
    }

    static String formatRow(JsonNode object, String... fields) {
        return Stream.of(fields)
                .map(field -> object.required(field).toString().replace("\"", ""))
                .collect(Collectors.joining(" "));
    }
}
