package org.tablehaul.client.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.tablehaul.client.account.ConnectionString;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.SimulatedService;

/** Runs {@link ServiceContract} against the simulated service, and tests behaviour that Azurite cannot produce. */
class SimulatedContractTest extends ServiceContract {
    @AutoClose
    private final SimulatedService service = SimulatedService.start();

    @Override
    String getConnectionString() {
        return service.getConnectionString();
    }

    @Test
    void omitsAMissingNextRowKey() {
        List<Entity> entities = writeEntities("a", "1", "b", "1", "c", "1");
        service.getBehaviour().tokensWithoutRowKey(true);
        var requests = service.logRequests();

        assertThat(readEntities("", List.of(), 1)).isEqualTo(entities);
        assertThat(requests)
                .hasSize(3)
                .noneMatch(request -> request.getQueryParameters().containsKey("NextRowKey"));
    }

    @Test
    void readsCosmosTokensAndJson() {
        List<Entity> entities = writeEntities("a", "1", "b", "1", "c", "1");
        service.getBehaviour().cosmos();
        assertThat(readEntities("", List.of(), 1)).containsExactlyInAnyOrderElementsOf(entities);
    }

    @Test
    void listsTablesThroughShortAndEmptyPages() {
        IntStream.range(0, 1200).forEach(i -> service.getOrCreateTable("Table" + i));
        service.getBehaviour().nextPagesEmpty(2).shortPages(0.7).emptyPages(0.3);
        try (TableAccount account = openAccount(getConnectionString())) {
            assertThat(account.listTables(NO_RETRIES)).isEqualTo(service.getTableNames());
            service.getBehaviour().stuckTokens(true);
            assertThatThrownBy(() -> account.listTables(NO_RETRIES))
                    .hasMessageContaining("token that it has sent before");
        }
    }

    /** The account's host name does not resolve, so a response can only come from the proxy. */
    @Test
    void authenticatesToTheProxyWithItsPassword() throws IOException {
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.createContext("/", exchange -> {
            String expectedAuthorization = "Basic " + Base64.getEncoder().encodeToString("me:p@ss".getBytes(UTF_8));
            boolean isAuthenticated =
                    expectedAuthorization.equals(exchange.getRequestHeaders().getFirst("Proxy-Authorization"));
            byte[] body =
                    ("{\"value\":[{\"TableName\":\"" + exchange.getRequestURI().getHost() + "\"}]}").getBytes(UTF_8);
            exchange.getResponseHeaders().add("Proxy-Authenticate", "Basic realm=\"proxy\"");
            exchange.sendResponseHeaders(isAuthenticated ? 200 : 407, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        proxy.start();
        var settings = ConnectionString.parse(
                "DefaultEndpointsProtocol=http;AccountName=shop;AccountKey=AAAA;EndpointSuffix=invalid", "the test");
        var environment = Map.of(
                "HTTP_PROXY", "http://me:p%40ss@127.0.0.1:" + proxy.getAddress().getPort());
        try (TableAccount account =
                new TableAccount(settings, environment, Duration.ofSeconds(60), Clock.systemUTC())) {
            assertThat(account.listTables(NO_RETRIES)).containsExactly("shop.table.invalid");
        } finally {
            proxy.stop(0);
        }
    }
}
