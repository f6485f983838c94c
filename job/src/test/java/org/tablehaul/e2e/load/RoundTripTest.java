package org.tablehaul.e2e.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.azurite.Azurite;
import org.tablehaul.azurite.SdkTableClient;
import org.tablehaul.client.json.EntityJson;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.testing.Cli;
import org.tablehaul.testing.EdgeCaseEntities;

/** An export followed by an import reproduces the table, as read by the Azure SDK client. */
class RoundTripTest extends CommandTest {
    private static final List<List<String>> ENCODINGS = List.of(
            List.of("--format", "parquet"),
            List.of("--format", "csv"),
            List.of("--format", "jsonl"),
            List.of("--format", "parquet", "--compression", "snappy"),
            List.of("--format", "csv", "--compression", "gzip", "--csv-raw"),
            List.of("--format", "jsonl", "--compression", "zstd"));

    private void assertRoundTrips(
            String connectionString, List<Entity> entities, List<List<String>> encodings, String... importOptions)
            throws IOException {
        cli.setVariable("AZURE_STORAGE_CONNECTION_STRING", connectionString);
        SdkTableClient sdkClient = new SdkTableClient(connectionString);
        String sourceTableName = Azurite.createUniqueName("Source");
        Path file = home.resolve(sourceTableName + ".jsonl");
        try (OutputStream out = Files.newOutputStream(file)) {
            EntityJson.writeLines(EntityBlock.of(entities), out);
        }
        cli.run("import", file).assertExitCode(0);
        List<Entity> expected = entities.stream().map(Entity::withoutTimestamp).toList();
        assertThat(sdkClient.readEntities(sourceTableName)).isEqualTo(expected);
        for (List<String> encodingOptions : encodings) {
            String targetTableName = Azurite.createUniqueName("Target");
            cli.run(
                            "export",
                            sourceTableName,
                            "--to",
                            backupRoot,
                            encodingOptions,
                            "--page-size",
                            20,
                            "--checkpoint-every",
                            "0s")
                    .assertExitCode(0);
            cli.run("verify", backupRoot.resolve(sourceTableName)).assertExitCode(0);

            cli.run("import", backupRoot.resolve(sourceTableName), "--table", targetTableName, List.of(importOptions))
                    .assertExitCode(0);

            assertThat(sdkClient.readEntities(targetTableName))
                    .as("through %s", encodingOptions)
                    .isEqualTo(expected);
            Cli.Result repeatedImportResult = cli.run(
                            "import", backupRoot.resolve(sourceTableName), "--table", targetTableName, "--json")
                    .assertExitCode(0);
            assertThat(repeatedImportResult
                            .getFirstTable()
                            .at("/counts/alreadyThere")
                            .asInt())
                    .isEqualTo(entities.size());
        }
    }

    @Test
    void edgeCaseValuesRoundTripOnTheSimulatedService() throws IOException {
        assertRoundTrips(service.getConnectionString(), EdgeCaseEntities.getAllEntities(), ENCODINGS);
    }

    @Test
    void edgeCaseValuesRoundTripOnAzurite() throws IOException {
        assertRoundTrips(
                Azurite.getSharedInstance().getConnectionString(),
                EdgeCaseEntities.getAllEntities(),
                ENCODINGS.subList(0, 3));
    }

    @ParameterizedTest
    @ValueSource(strings = {"replace", "merge"})
    void edgeCaseKeysRoundTripThroughUrls(String onConflict) throws IOException {
        List<Entity> entities = Stream.of("", "50% +&", "a',b", "d'Arc", "é漢😀")
                .flatMap(partitionKey -> Stream.of("", " x ", "(a)", "50% +&=", "a',b", "é漢😀")
                        .map(rowKey -> new Entity(new EntityKey(partitionKey, rowKey), Map.of("V", Value.ofDouble(5)))))
                .toList();
        for (String connectionString : List.of(
                service.getConnectionString(), Azurite.getSharedInstance().getConnectionString())) {
            assertRoundTrips(connectionString, entities, ENCODINGS.subList(0, 1), "--on-conflict", onConflict);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void generatedEntitiesRoundTripOnTheSimulatedService(long seed) throws IOException {
        assertRoundTrips(
                service.getConnectionString(), EdgeCaseEntities.generateEntities(seed, 120), ENCODINGS.subList(0, 3));
    }

    @Test
    void generatedEntitiesRoundTripOnAzurite() throws IOException {
        assertRoundTrips(
                Azurite.getSharedInstance().getConnectionString(),
                EdgeCaseEntities.generateEntities(6, 100),
                ENCODINGS.subList(0, 3));
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "csv", "jsonl"})
    void anEmptyTableAndASinglePartRoundTrip(String format) {
        service.getOrCreateTable("Empty");
        cli.run("export", "Empty", "--to", backupRoot, "--format", format).assertExitCode(0);
        cli.run("import", backupRoot.resolve("Empty"), "--table", "StillEmpty").assertExitCode(0);
        assertThat(service.getTableNames()).contains("StillEmpty");

        service.getOrCreateTable("Orders").putAll(EdgeCaseEntities.getAllEntities());
        runOrdersExport("--format", format).assertExitCode(0);
        cli.run("import", getOrdersSnapshot().resolve("part-00000." + format), "--table", "Lone")
                .assertExitCode(0);
        assertThat(service.getOrCreateTable("Lone").listEntities()).isEqualTo(EdgeCaseEntities.getAllEntities());
    }
}
