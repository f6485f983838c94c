package org.tablehaul.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.tablehaul.cli.config.Credentials;
import org.tablehaul.client.account.ConnectionString;
import org.tablehaul.client.account.ConnectionString.Service;

class CredentialsTest {
    @Test
    void readsTheSeparateVariablesOfTheAzCli() {
        ConnectionString connectionString = new Credentials(
                        Map.of("AZURE_STORAGE_ACCOUNT", "shop", "AZURE_STORAGE_SAS_TOKEN", "?sv=1&sig=a%3D"))
                .readAzureVariables()
                .findFirst()
                .orElseThrow();
        assertThat(connectionString.getEndpoint(Service.TABLE)).hasHost("shop.table.core.windows.net");
        assertThat(connectionString.findSas()).contains("sv=1&sig=a%3D");
        assertThat(connectionString.findAccountKey()).isEmpty();
    }
}
