package org.tablehaul.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.testing.Cli;

/** A filter compares Int32, Int64 and Double by value, wherever it is evaluated. */
class NumericFilterTest extends CommandTest {
    private static final String FILTER = "Total gt 10";

    @BeforeEach
    void populateTable() {
        service.getOrCreateTable("Orders")
                .put(
                        Entity.of("p", "1").with("Total", 25.5).with("Price", 25.5),
                        Entity.of("p", "2").with("Total", 40).with("Price", 2.5),
                        Entity.of("p", "3").with("Total", 2.5),
                        Entity.of("p", "4").with("Total", (1L << 53) + 1),
                        Entity.of("p", "5").with("Total", Double.NaN),
                        Entity.of("p", "6").with("Total", "99"));
    }

    private List<String> queryRowKeys(Object source, String filter) {
        Cli.Result result =
                cli.run("cat", source, "--filter", filter, "--format", "json").assertExitCode(0);
        assertThat(result.err()).doesNotContain("never true");
        return Pattern.compile("\"RowKey\":\"(\\d)\"")
                .matcher(result.out())
                .results()
                .map(match -> match.group(1))
                .sorted()
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "csv", "jsonl"})
    void aSnapshotReturnsTheSameEntitiesAsTheLiveTable(String format) {
        runOrdersExport("--format", format).assertExitCode(0);

        for (Object source : List.of(getOrdersSnapshot(), "Orders")) {
            assertThat(queryRowKeys(source, FILTER)).containsExactly("1", "2", "4");
            assertThat(queryRowKeys(source, "Price gt 10")).containsExactly("1");
            assertThat(queryRowKeys(source, "RowKey ge '2' and Total gt 9007199254740992.0"))
                    .containsExactly("4");
        }
        assertThat(restoreEntities(getOrdersSnapshot(), "--filter", FILTER))
                .extracting(Entity::rowKey)
                .containsExactly("1", "2", "4");
    }

    @Test
    void aFileImportFilterMatchesEveryNumericType() throws IOException {
        Path file = Files.writeString(home.resolve("orders.jsonl"), """
                {"PartitionKey":"p","RowKey":"1","Total":12.5}
                {"PartitionKey":"p","RowKey":"2","Total":30}
                {"PartitionKey":"p","RowKey":"3","Total":9.5}
                """);

        assertThat(restoreEntities(file, "--filter", FILTER))
                .extracting(Entity::rowKey)
                .containsExactly("1", "2");
    }

    @Test
    void theClientSideFilterForCosmosComparesByValue() {
        service.getBehaviour().cosmos();
        cli.setVariable("AZURE_STORAGE_CONNECTION_STRING", service.getConnectionString() + ";Api=Cosmos");

        assertThat(queryRowKeys("Orders", "Timestamp lt datetime'2001-01-01T00:00:00Z' or " + FILTER))
                .containsExactly("1", "2", "4");
    }
}
