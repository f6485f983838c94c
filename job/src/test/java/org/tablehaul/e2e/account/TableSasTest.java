package org.tablehaul.e2e.account;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.testing.Snapshots;

/** The accepted connection string formats for a table SAS. */
class TableSasTest extends CommandTest {
    @ParameterizedTest
    @ValueSource(
            strings = {"%s/Orders?%s", "TableEndpoint=%s/Orders?%s", "TableEndpoint=%s/Orders;SharedAccessSignature=%s"
            })
    void theUrlMayIncludeTheTableName(String template) {
        SimulatedTable ordersTable = createOrdersTable(20);
        cli.setVariable(
                "AZURE_STORAGE_CONNECTION_STRING",
                template.replaceFirst("%s", service.getEndpoint())
                        .replace("%s", service.createTableSas("Orders", "r", Map.of())));

        assertThat(runOrdersExport().assertExitCode(0).err())
                .contains("reading account " + service.getAccountName())
                .doesNotContain("sig=");

        Snapshots.assertContainsExactly(getOrdersSnapshot(), ordersTable);
    }
}
