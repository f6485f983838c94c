package org.tablehaul.storage.blob;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.client.account.ConnectionString;
import org.tablehaul.storage.StoreSettings;
import org.tablehaul.storage.TestStorageLocations;

/** Checks which credentials are selected for each endpoint. No request is sent. */
class BlobAccountTest {
    private static final String TABLE_VARIABLE = "AZURE_STORAGE_CONNECTION_STRING";
    private static final String STORE_VARIABLE = "TABLEHAUL_STORE_CONNECTION_STRING";
    private static final String LIVE_ACCOUNT = "AccountName=live;AccountKey=AAAA";
    private static final String VAULT_ACCOUNT = "AccountName=vault;AccountKey=BBBB";

    private static StoreSettings createSettings(Map<String, String> environment) {
        return TestStorageLocations.createSettings(environment, Duration.ZERO);
    }

    @Test
    void theStoreConnectionStringTakesPrecedence() {
        assertThat(BlobAccount.resolveDefault(createSettings(Map.of(TABLE_VARIABLE, LIVE_ACCOUNT)))
                        .endpoint())
                .hasHost("live.blob.core.windows.net");
        assertThat(BlobAccount.resolveDefault(
                                createSettings(Map.of(TABLE_VARIABLE, LIVE_ACCOUNT, STORE_VARIABLE, VAULT_ACCOUNT)))
                        .endpoint())
                .hasHost("vault.blob.core.windows.net");
    }

    @Test
    void aUrlUsesTheCredentialsOfItsOwnAccount() {
        BlobAccount account = BlobAccount.resolveByEndpoint(
                "https://live.blob.core.windows.net/",
                createSettings(Map.of(TABLE_VARIABLE, LIVE_ACCOUNT, STORE_VARIABLE, VAULT_ACCOUNT)));

        assertThat(account.keyOrSas().orElseThrow().getAccountName(ConnectionString.Service.BLOB))
                .isEqualTo("live");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://other.blob.core.windows.net/",
                "http://live.blob.core.windows.net/",
                "https://live.blob.example/"
            })
    void noCredentialsAreUsedForAnotherEndpoint(String address) {
        assertThatThrownBy(() ->
                        BlobAccount.resolveByEndpoint(address, createSettings(Map.of(TABLE_VARIABLE, LIVE_ACCOUNT))))
                .hasMessageContaining("no credentials");
    }

    @Test
    void aCosmosKeyIsNeverUsedForTheStorageAccountOfTheSameName() {
        StoreSettings cosmosSettings = createSettings(
                Map.of(TABLE_VARIABLE, LIVE_ACCOUNT + ";TableEndpoint=https://live.table.cosmos.azure.com"));

        assertThatThrownBy(() -> BlobAccount.resolveDefault(cosmosSettings))
                .hasMessageContaining("no Blob storage account is known");
    }

    @Test
    void anEntraTokenIsUsedOnlyForAzureHosts() {
        StoreSettings loginSettings = createSettings(Map.of("AZURE_STORAGE_AUTH_MODE", "login"));

        assertThat(BlobAccount.resolveByEndpoint("https://other.blob.core.windows.net/", loginSettings)
                        .keyOrSas())
                .isEmpty();
        assertThatThrownBy(() -> BlobAccount.resolveByEndpoint("https://other.blob.example/", loginSettings))
                .hasMessageContaining("no credentials");
    }
}
