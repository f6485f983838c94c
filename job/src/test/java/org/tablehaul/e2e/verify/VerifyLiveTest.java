package org.tablehaul.e2e.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.Behaviour;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.testing.Cli;
import org.tablehaul.testing.EdgeCaseEntities;

class VerifyLiveTest extends CommandTest {
    private Cli.Result verifyLive(Object... options) {
        return cli.run("verify", backupRoot.resolve("Orders"), "--live", List.of(options));
    }

    @ParameterizedTest
    @EnumSource(Behaviour.Order.class)
    void reportsMissingExtraAndDifferentEntities(Behaviour.Order order) throws IOException {
        SimulatedTable table = createOrdersTable(5000);
        runOrdersExport().assertExitCode(0);
        service.getBehaviour().order(order).latency(Duration.ofMillis(2), Duration.ZERO);
        assertThat(verifyLive().assertExitCode(0).out()).contains("matches table Orders, which has 5,000 entities");
        table.applyRandomChanges(1, 7, 3, 2);
        table.put(new Entity(new EntityKey("overlooked", ""), Map.of(), OptionalLong.of(0)));
        Path differencesFile = home.resolve("differences.jsonl");

        JsonNode liveReport = verifyLive("--differences", differencesFile, "--json")
                .assertExitCode(3)
                .parseJson()
                .at("/snapshots/0/live");

        assertThat(Stream.of("missing", "extra", "different")
                        .map(kind -> liveReport.get(kind).get("count") + "/"
                                + liveReport.get(kind).get("writtenSince")))
                .containsExactly("2/0", "4/3", "7/7");
        assertThat(Files.readAllLines(differencesFile))
                .hasSize(13)
                .contains(
                        "{\"difference\":\"extra\",\"PartitionKey\":\"overlooked\",\"RowKey\":\"\",\"writtenSince\":false}");
        assertThat(verifyLive().assertExitCode(3).out())
                .contains(
                        "4 extra in the table, 3 of them written after the snapshot began",
                        "PartitionKey 'overlooked'");
    }

    @Test
    void appliesTheSnapshotsFilterAndSelect() {
        SimulatedTable table = service.getOrCreateTable("Orders");
        EntityKey key = new EntityKey("p", "in");
        table.put(new Entity(key, Map.of("Lot", Value.ofInt32(7), "Other", Value.ofInt32(1))));
        runOrdersExport("--filter", "Lot eq 7", "--select", "Lot").assertExitCode(0);
        table.put(
                new Entity(key, Map.of("Lot", Value.ofInt32(7), "Other", Value.ofInt32(2))),
                new Entity(new EntityKey("p", "out"), Map.of()));

        cli.run("verify", getOrdersSnapshot(), "--live").assertExitCode(0);

        table.delete(key);
        assertThat(cli.run("verify", getOrdersSnapshot(), "--live")
                        .assertExitCode(3)
                        .out())
                .contains("1 missing from the table");
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "csv", "jsonl"})
    void verifiesATableRestoredFromAChain(String format) {
        List<Entity> entities = EdgeCaseEntities.getAllEntities();
        service.getOrCreateTable("Orders").putAll(entities.subList(0, 10));
        runOrdersExport("--changes", "--format", format).assertExitCode(0);
        service.getOrCreateTable("Orders")
                .putAll(entities)
                .delete(entities.get(0).key());
        runOrdersExport("--changes", "--format", format).assertExitCode(0);
        cli.run("import", backupRoot.resolve("Orders"), "--table", "Restored").assertExitCode(0);

        verifyLive("--table", "Restored").assertExitCode(0);

        assertThat(verifyLive("--table", "Restore").assertExitCode(1).err()).contains("Did you mean Restored?");
    }

    @Test
    void examplesOlderThanTheSnapshotAreListedBeforeLaterWrites() {
        SimulatedTable table = createOrdersTable(10);
        runOrdersExport().assertExitCode(0);
        table.put(new Entity(new EntityKey("p", "2 is new"), Map.of()));
        for (int i = 0; i < 5; i++) {
            table.put(new Entity(new EntityKey("p", Integer.toString(i)), Map.of(), OptionalLong.of(0)));
        }

        assertThat(verifyLive("--json")
                        .assertExitCode(3)
                        .parseJson()
                        .at("/snapshots/0/live/extra")
                        .findValuesAsText("rowKey"))
                .containsExactly("0", "1", "2", "3", "4");
    }
}
