package org.tablehaul.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.testing.StubHttpServer;

@Timeout(120)
class PushgatewayTest {
    private static final String PROXY_AUTH_REQUIRED =
            "407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm=\"proxy\"";

    private static void pushMetric(String url, String schedule, Map<String, String> environment) throws IOException {
        new Pushgateway(URI.create(url), environment)
                .publish(List.of(new MetricUpdate(Map.of("schedule", schedule), Map.of(Metric.RUN_EXIT_CODE, 0))));
    }

    @Test
    void spacesAndPlusSignsReachTheGatewayUnchanged() throws IOException {
        try (StubHttpServer gateway = StubHttpServer.startHttp(request -> new StubHttpServer.StubResponse(200, ""))) {
            pushMetric(gateway.getUrl() + "/a+b/", "night and day+1", Map.of());

            assertThat(gateway.requests)
                    .extracting(request -> request.uri().getPath())
                    .containsExactly("/a+b/metrics/job/tablehaul/schedule/night and day+1");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {302, 401, 500})
    void anErrorResponseIsReportedByItsStatusOnly(int status) {
        try (StubHttpServer gateway =
                StubHttpServer.startHttp(request -> new StubHttpServer.StubResponse(status, "<html>\n</html>"))) {
            assertThatThrownBy(() -> pushMetric(gateway.getUrl(), "nightly", Map.of()))
                    .hasMessage("the server returned " + status);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "https"})
    void theProxyReceivesItsCredentials(String scheme) throws IOException {
        try (ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var secondRequest = CompletableFuture.supplyAsync(() -> {
                respondOnce(proxy, PROXY_AUTH_REQUIRED);
                return respondOnce(proxy, "502 Bad Gateway");
            });
            var environment = Map.of("all_proxy", "http://me:hush@127.0.0.1:" + proxy.getLocalPort());

            assertThatThrownBy(() -> pushMetric(scheme + "://gateway.invalid", "nightly", environment))
                    .hasMessageContaining("502");
            assertThat(secondRequest.join())
                    .anyMatch(line -> line.matches("(?i:Proxy-Authorization): Basic bWU6aHVzaA=="));
        }
    }

    /** Accepts one connection, responds with {@code status}, and returns the request line and headers. */
    private static List<String> respondOnce(ServerSocket proxy, String status) {
        try (Socket client = proxy.accept()) {
            var requestReader = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
            List<String> headerLines =
                    requestReader.lines().takeWhile(line -> !line.isEmpty()).toList();
            client.getOutputStream()
                    .write(("HTTP/1.1 " + status + "\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")
                            .getBytes(UTF_8));
            // Closing with part of the request unread would reset the connection.
            requestReader.transferTo(Writer.nullWriter());
            return headerLines;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
