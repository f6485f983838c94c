package org.tablehaul.client.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.base.Failure;
import org.tablehaul.client.Query;
import org.tablehaul.client.RetryPolicy;
import org.tablehaul.client.account.ConnectionString;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.SimulatedService;
import org.tablehaul.util.Counters;

class SecondaryEndpointTest {
    private static final RetryPolicy NO_RETRIES = new RetryPolicy(Duration.ZERO);

    @AutoClose
    private final SimulatedService service = SimulatedService.start();

    private static TableAccount openAccount(String connectionString) {
        return new TableAccount(
                ConnectionString.parse(connectionString, "the test"),
                Map.of(),
                Duration.ofSeconds(60),
                Clock.systemUTC());
    }

    private static Instant fetchLastSyncTime(String connectionString) {
        try (TableAccount account = openAccount(connectionString)) {
            return account.fetchLastSyncTime(NO_RETRIES, new Counters());
        }
    }

    private static int countEntities(TableAccount account) {
        return account.createPageSource()
                .fetchPage(new Query("Orders", "", List.of(), 1000), Optional.empty(), byteCount -> true)
                .entities()
                .size();
    }

    /** Only parses the settings: no request is sent to these addresses. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | shop | AccountName=shop
            true  | shop | AccountName=shop-secondary
            true  | shop | AccountName=shop;TableEndpoint=https://shop-secondary.table.core.windows.net
            true  | shop | TableEndpoint=https://shop-SECONDARY.table.core.windows.net/Orders
            true  | shop | TableEndpoint=https://shop-secondary.privatelink.table.core.windows.net
            true  | shop | TableEndpoint=http://127.0.0.1:10002/shop-secondary
            true  | shop | AccountName=shop;TableEndpoint=http://127.0.0.1:10002/shop-secondary/Orders
            false | shop | AccountName=shop;TableEndpoint=http://gateway-secondary.invalid/shop
            true  | shop.table.core.chinacloudapi.cn | TableEndpoint=https://shop-secondary.table.core.chinacloudapi.cn
            """)
    void aSecondaryEndpointHasTheAccountIdOfItsPrimary(boolean isSecondary, String expectedId, String settings) {
        try (TableAccount account = openAccount(settings + ";AccountKey=AA==")) {
            assertThat(account.getId()).isEqualTo(expectedId);
            assertThat(account.isSecondary()).isEqualTo(isSecondary);
        }
    }

    @Test
    void aCosmosAccountNameMayEndInSecondary() {
        var settings =
                ConnectionString.parse("TableEndpoint=https://shop-secondary.table.cosmos.azure.com", "the test");

        assertThat(settings.isSecondary()).isFalse();
        assertThat(settings.getAccountName(ConnectionString.Service.TABLE)).isEqualTo("shop-secondary");
    }

    @Test
    void theSecondaryReturnsTheTablesAsOfItsLastSyncTime() {
        service.getOrCreateTable("Orders").put(Entity.of("p", "1"));
        Instant syncTime = service.syncSecondary();
        service.getOrCreateTable("Orders").put(Entity.of("p", "2"));
        service.setClockOffset(Duration.ofMinutes(10));

        try (TableAccount secondaryAccount = openAccount(service.getSecondaryConnectionString())) {
            assertThat(secondaryAccount.fetchLastSyncTime(NO_RETRIES, new Counters()))
                    .isEqualTo(syncTime);
            assertThat(countEntities(secondaryAccount)).isEqualTo(1);

            service.syncSecondary();
            assertThat(secondaryAccount.fetchLastSyncTime(NO_RETRIES, new Counters()))
                    .isAfterOrEqualTo(syncTime.plusSeconds(600));
            assertThat(countEntities(secondaryAccount)).isEqualTo(2);
        }
    }

    @Test
    void anAccountSasReadsTheLastSyncTime() {
        Instant syncTime = service.syncSecondary();

        assertThat(fetchLastSyncTime(service.getSecondaryConnectionString(service.createAccountSas("r"))))
                .isEqualTo(syncTime);
    }

    @Test
    void aTableSasFailsWithTheRequiredPermissions() {
        service.syncSecondary();
        String sas = service.createTableSas("Orders", "r", Map.of());

        assertThatThrownBy(() -> fetchLastSyncTime(service.getSecondaryConnectionString(sas)))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.PERMANENT))
                .hasMessageContainingAll("last sync time", "srt=s", "primary endpoint")
                .hasMessageNotContaining("sig=");
    }

    @Test
    void replicationThatIsNotLiveIsATemporaryFailure() {
        assertThatThrownBy(() -> fetchLastSyncTime(service.getSecondaryConnectionString()))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.TEMPORARY))
                .hasMessageContaining("status is bootstrap");
    }
}
