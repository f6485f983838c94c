package org.tablehaul.e2e.sync;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.tablehaul.cli.config.Credentials;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.SimulatedService;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.testing.Cli;

/** The preview of a sync reports the same rejections as the run with {@code --yes}. */
class SyncPreviewTest extends CommandTest {
    private static List<Long> getCounts(Cli.Result result) {
        return Stream.of("inserted", "replaced", "deleted", "rejected")
                .map(name -> result.getFirstTable().get(name).asLong())
                .toList();
    }

    @BeforeEach
    void setRejectsDirectory() {
        cli.setVariable("TABLEHAUL_REJECTS", home.toString());
    }

    @Test
    void entitiesThatCosmosDbReservesAreCountedAsRejected() {
        service.getOrCreateTable("Orders")
                .put(Entity.of("a", "1").with("Id", 1), Entity.of("a", "2").with("Id", 2), Entity.of("a", "3"));
        try (SimulatedService cosmosAccount = SimulatedService.start("cosmos")) {
            cosmosAccount.getBehaviour().cosmos();
            cosmosAccount.getOrCreateTable("Orders").put(Entity.of("a", "1"));
            cli.setVariable(Credentials.TARGET_VARIABLE, cosmosAccount.getConnectionString() + ";Api=Cosmos");

            Cli.Result previewResult = cli.run("copy", "Orders", "--sync").assertExitCode(3);
            assertThat(previewResult.out()).contains("1 to insert, 0 to replace", "would be rejected: 2");
            assertThat(previewResult.err()).contains("Cosmos DB reserves");
            List<Long> previewCounts = getCounts(cli.run("copy", "Orders", "--sync", "--json"));
            assertThat(home.toFile().list()).noneMatch(name -> name.endsWith(".jsonl"));

            assertThat(getCounts(cli.run("copy", "Orders", "--sync", "--yes", "--json")
                            .assertExitCode(3)))
                    .isEqualTo(previewCounts);
        }
    }

    @Test
    void keysThatCannotBeUrlEncodedAreCountedAsRejected() {
        SimulatedTable table = service.getOrCreateTable("Orders")
                .put(Entity.of("a", "1"), Entity.of("a", "2"), Entity.of("a", "x\uD800"));
        runOrdersExport().assertExitCode(0);
        table.put(Entity.of("a", "x\uD800").with("V", 1), Entity.of("a", "y\uD800"));

        assertThat(getCounts(cli.run("import", backupRoot, "--sync", "--json").assertExitCode(3)))
                .containsExactly(0L, 0L, 0L, 2L)
                .isEqualTo(getCounts(cli.run("import", backupRoot, "--sync", "--yes", "--json")));
    }

    @Test
    void anEntityOverOneMebibyteIsCountedAsRejected() throws IOException {
        String properties = IntStream.range(0, 20)
                .mapToObj(index -> ",\"P" + index + "\":\"" + "x".repeat(30_000) + "\"")
                .collect(Collectors.joining());
        Path file = Files.writeString(
                home.resolve("Orders.jsonl"), "{\"PartitionKey\":\"a\",\"RowKey\":\"1\"" + properties + "}");

        assertThat(cli.run("import", file, "--dry-run").assertExitCode(3).err()).contains("1 MiB");
        assertThat(getCounts(cli.run("import", file, "--sync", "--keys", file, "--json")
                        .assertExitCode(3)))
                .containsExactly(0L, 0L, 0L, 1L);
    }

    @Test
    void aPropertyNameThatIsNotAnIdentifierLogsAWarning() throws IOException {
        Path file = Files.writeString(home.resolve("Orders.csv"), "PartitionKey,RowKey,First Name\na,1,Ada\n");

        assertThat(cli.run("import", file, "--sync", "--keys", file)
                        .assertExitCode(0)
                        .err())
                .contains("\"First Name\"");
    }
}
