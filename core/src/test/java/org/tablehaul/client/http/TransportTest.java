package org.tablehaul.client.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.base.Failure;
import org.tablehaul.client.RequestRejectedException;
import org.tablehaul.client.RetryableException;
import org.tablehaul.testing.StubHttpServer;
import org.tablehaul.util.Sleeper;
import org.tablehaul.util.Threads;

class TransportTest {
    private volatile StubHttpServer.StubResponse response = new StubHttpServer.StubResponse(200, "{}");

    @AutoClose
    private final StubHttpServer stubServer = StubHttpServer.startHttp(request -> response);

    @AutoClose
    private final Transport transport = createTransport(stubServer.getUrl(), Duration.ofMinutes(5));

    private void sendGetRequest() {
        transport
                .send(TableRequest.createGet("/Orders()", Map.of("$filter", "A eq 'é +'")))
                .close();
    }

    @Test
    void reusesOneConnectionAfterAnyCompleteResponse() {
        sendGetRequest();
        response = new StubHttpServer.StubResponse(204, "");
        sendGetRequest();
        response = new StubHttpServer.StubResponse(404, "{}");
        assertThatThrownBy(this::sendGetRequest).isInstanceOf(RequestRejectedException.class);
        response = new StubHttpServer.StubResponse(200, "x".repeat(200_000));
        sendGetRequest();
        sendGetRequest();

        assertThat(stubServer.requests)
                .hasSize(5)
                .map(StubHttpServer.RecordedRequest::clientPort)
                .containsOnly(stubServer.requests.get(0).clientPort());
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 503})
    void doesNotRetryAutomatically(int status) {
        response = new StubHttpServer.StubResponse(status, "");
        assertThatThrownBy(this::sendGetRequest).isInstanceOf(Failure.class);
        assertThat(stubServer.requests).hasSize(1);
    }

    @Test
    void encodesTheUriOnce() {
        sendGetRequest();
        assertThat(stubServer.requests.get(0).uri())
                .hasToString("/account/Orders()?$filter=A%20eq%20%27%C3%A9%20%2B%27&sig=a%2Bb");
    }

    /**
     * A socket timeout applies only to reads. The server never accepts the connection, so the write blocks when the
     * socket buffers are full.
     */
    @Test
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void timesOutWhenTheServerStopsReading() throws IOException {
        try (ServerSocket unresponsiveServer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Transport shortTimeoutTransport = createTransport(
                        "http://127.0.0.1:" + unresponsiveServer.getLocalPort(), Duration.ofMillis(200))) {
            TableRequest largeRequest = new TableRequest("POST", "/$batch", Map.of(), Map.of(), new byte[32 << 20]);
            assertThatThrownBy(() -> shortTimeoutTransport.send(largeRequest)).isInstanceOf(RetryableException.class);
        }
    }

    private static Transport createTransport(String address, Duration timeout) {
        return new Transport(
                URI.create(address + "/account"),
                new SasSigner("sig=a%2Bb"),
                Optional.empty(),
                timeout,
                Clock.systemUTC());
    }

    @Test
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void timesOutOnASlowResponseBody() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Transport shortTimeoutTransport =
                        createTransport("http://127.0.0.1:" + server.getLocalPort(), Duration.ofMillis(200))) {
            Threads.createFactory("trickle")
                    .newThread(() -> writeResponseSlowly(server))
                    .start();
            assertThatThrownBy(() -> shortTimeoutTransport.send(TableRequest.createGet("/Tables", Map.of())))
                    .isInstanceOf(RetryableException.class);
        }
    }

    private static void writeResponseSlowly(ServerSocket server) {
        try (Socket clientSocket = server.accept()) {
            clientSocket.getOutputStream().write("HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n".getBytes(UTF_8));
            while (true) {
                clientSocket.getOutputStream().write(' ');
                Sleeper.sleepMillis(10);
            }
        } catch (IOException expected) {
            // The client closed the connection.
        }
    }
}
