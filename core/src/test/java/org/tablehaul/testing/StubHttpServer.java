package org.tablehaul.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.tablehaul.sim.server.Certificate;

/** An HTTP server on loopback that records the requests that it receives. */
public final class StubHttpServer implements AutoCloseable {
    /** One request. */
    public record RecordedRequest(int clientPort, String method, URI uri, Headers headers, String body) {}

    /** One response, whose Content-Length exceeds its body by {@code missingBytes}. */
    public record StubResponse(int status, String body, int missingBytes) {
        public StubResponse(int status, String body) {
            this(status, body, 0);
        }
    }

    public final List<RecordedRequest> requests = new CopyOnWriteArrayList<>();
    private final HttpServer server;

    private StubHttpServer(HttpServer server, Function<RecordedRequest, StubResponse> handler) throws IOException {
        this.server = server;
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                RecordedRequest request = new RecordedRequest(
                        exchange.getRemoteAddress().getPort(),
                        exchange.getRequestMethod(),
                        exchange.getRequestURI(),
                        exchange.getRequestHeaders(),
                        new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                requests.add(request);
                StubResponse response = handler.apply(request);
                byte[] body = response.body().getBytes(UTF_8);
                exchange.sendResponseHeaders(
                        response.status(), body.length == 0 ? -1 : body.length + response.missingBytes());
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
    }

    public static StubHttpServer startHttp(Function<RecordedRequest, StubResponse> handler) {
        try {
            return new StubHttpServer(HttpServer.create(), handler);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Clients must trust {@link Certificate}. */
    public static StubHttpServer startHttps(Function<RecordedRequest, StubResponse> handler) {
        try {
            HttpsServer server = HttpsServer.create();
            server.setHttpsConfigurator(new HttpsConfigurator(Certificate.createSslContext()));
            return new StubHttpServer(server, handler);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String getUrl() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
