package org.tablehaul.e2e.account;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.sim.server.Certificate;
import org.tablehaul.testing.Cli;
import org.tablehaul.testing.FakeEntra;
import org.tablehaul.testing.StubHttpServer.StubResponse;

@Isolated("changes which certificates the JVM trusts")
class EntraTest extends CommandTest {
    private static final String SECRET = "hush~hush";

    @AutoClose
    private final FakeEntra entra = new FakeEntra(service);

    private SSLContext originalSslContext;

    @BeforeEach
    void configureEntraAuthentication() throws Exception {
        originalSslContext = SSLContext.getDefault();
        SSLContext.setDefault(Certificate.createSslContext());
        entra.configureEnvironment(cli)
                .setVariable("AZURE_STORAGE_CONNECTION_STRING", "")
                .setVariable("AZURE_STORAGE_ACCOUNT", service.getAccountName())
                .setVariable("AZURE_STORAGE_SERVICE_ENDPOINT", service.getEndpoint())
                .setVariable("AZURE_STORAGE_AUTH_MODE", "login")
                .setVariable("AZURE_CLIENT_SECRET", SECRET);
    }

    @AfterEach
    void restoreSslContext() {
        SSLContext.setDefault(originalSslContext);
    }

    private List<String> getTokenRequests() {
        return entra.endpoint.requests.stream()
                .map(request -> request.uri() + " " + URLDecoder.decode(request.body(), UTF_8))
                .toList();
    }

    @Test
    void anExportRequestsOneToken() {
        createOrdersTable(500);
        assertThat(runOrdersExport("--page-size", 50).assertExitCode(0).out()).contains("500 entities");
        assertThat(getTokenRequests())
                .singleElement()
                .asString()
                .contains(
                        "/our-tenant/oauth2/v2.0/token",
                        "client_id=our-client",
                        "client_secret=" + SECRET,
                        "https://storage.azure.com/.default");
    }

    @Test
    void aRevokedTokenIsReplacedUsingTheRotatedWorkloadToken() throws IOException {
        Path tokenFile = Files.writeString(home.resolve("token"), "first");
        cli.setVariable("AZURE_FEDERATED_TOKEN_FILE", tokenFile.toString());
        Path rotatedTokenFile = Files.writeString(home.resolve("rotated"), "second");
        createOrdersTable(500);
        AtomicInteger requestCount = new AtomicInteger();
        service.onRequest(request -> {
            if (requestCount.incrementAndGet() == 3 && rotatedTokenFile.toFile().renameTo(tokenFile.toFile())) {
                entra.validTokens.clear();
            }
        });
        assertThat(runOrdersExport("--page-size", 50).assertExitCode(0).out()).contains("500 entities");
        assertThat(getTokenRequests())
                .satisfiesExactly(
                        firstRequest -> assertThat(firstRequest)
                                .contains("client_assertion=first")
                                .doesNotContain(SECRET),
                        secondRequest -> assertThat(secondRequest).contains("client_assertion=second"));
    }

    @Test
    void aCertificateAuthenticatesAsPkcs12OrPem() throws Exception {
        Path keyStoreFile = home.resolve("app.pfx");
        cli.startProgram(
                        Path.of(System.getProperty("java.home"), "bin", "keytool"),
                        "-genkeypair",
                        "-keyalg",
                        "RSA",
                        "-keysize",
                        2048,
                        "-dname",
                        "CN=app",
                        "-keystore",
                        keyStoreFile,
                        "-storepass",
                        SECRET)
                .awaitExit()
                .assertExitCode(0);
        cli.setVariable("AZURE_CLIENT_SECRET", "")
                .setVariable("AZURE_CLIENT_CERTIFICATE_PATH", keyStoreFile.toString());
        assertThat(cli.run("tables").assertExitCode(1).err()).contains("certificate", "password");
        cli.setVariable("AZURE_CLIENT_CERTIFICATE_PASSWORD", SECRET)
                .run("tables")
                .assertExitCode(0);

        KeyStore keyStore = KeyStore.getInstance(keyStoreFile.toFile(), SECRET.toCharArray());
        Path pemFile = Files.writeString(
                home.resolve("app.pem"),
                encodePem(
                                "PRIVATE KEY",
                                keyStore.getKey("mykey", SECRET.toCharArray()).getEncoded())
                        + encodePem(
                                "CERTIFICATE", keyStore.getCertificate("mykey").getEncoded()));
        cli.setVariable("AZURE_CLIENT_CERTIFICATE_PATH", pemFile.toString())
                .run("tables")
                .assertExitCode(0);
        assertThat(getTokenRequests())
                .hasSize(2)
                .allMatch(tokenRequest -> tokenRequest.contains("client_assertion=eyJ"));
    }

    private static String encodePem(String label, byte[] der) {
        return "-----BEGIN " + label + "-----\n" + Base64.getMimeEncoder().encodeToString(der) + "\n-----END " + label
                + "-----\n";
    }

    @Test
    void anEntraOutageIsRetriedAndThenReportedAsTransient() {
        entra.injectedResponses.addAll(
                List.of(new StubResponse(503, "<html>"), new StubResponse(429, ""), new StubResponse(200, "{", 99)));
        cli.run("tables").assertExitCode(0);
        entra.close();
        assertThat(cli.run("tables", "--retry-for", "0s").assertExitCode(75).err())
                .contains("cannot sign in", "no response from 127.0.0.1");
    }

    @Test
    void aRejectedSecretIsNeitherRetriedNorPrinted() {
        entra.injectedResponses.add(new StubResponse(401, """
                {"error":"invalid_client","error_description":"AADSTS7000215: Invalid client secret %s.\\r\\nTrace ID: 1"}""".formatted(SECRET)));
        assertThat(cli.run("tables", "--verbose").assertExitCode(1).err())
                .contains("service principal's secret: AADSTS7000215")
                .doesNotContain(SECRET);
        assertThat(getTokenRequests()).hasSize(1);
    }

    @Test
    void noSecretIsSentToAnUntrustedAuthority() {
        SSLContext.setDefault(originalSslContext);
        assertThat(cli.run("tables").assertExitCode(1).err()).contains("is not trusted");
        assertThat(getTokenRequests()).isEmpty();
    }

    @Test
    void aRequestIsNotRetriedAfterTwoRejectedTokens() {
        service.acceptBearerTokens(token -> false);
        assertThat(cli.run("tables").assertExitCode(1).err()).contains("403", "Storage Table Data Reader");
        assertThat(getTokenRequests()).hasSize(2);
    }

    @Test
    void aCopysTargetMayUseEntraWhileItsSourceUsesAKey() {
        createOrdersTable(20);
        cli.setVariable("AZURE_STORAGE_CONNECTION_STRING", service.getConnectionString())
                .setVariable(
                        "TABLEHAUL_TARGET_CONNECTION_STRING", "AuthMode=login;TableEndpoint=" + service.getEndpoint());
        cli.run("copy", "Orders", "Copied").assertExitCode(0);
        assertThat(getTokenRequests()).hasSize(1);
    }

    @Test
    void tokenRequestsUseTheProxy() throws IOException {
        try (ServerSocket proxySocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var proxyRequest = CompletableFuture.supplyAsync(() -> rejectConnectRequest(proxySocket));
            Cli.Result result = cli.setVariable("AZURE_AUTHORITY_HOST", "https://login.invalid")
                    .setVariable("https_proxy", "http://127.0.0.1:" + proxySocket.getLocalPort())
                    .run("tables", "--retry-for", "0s");
            assertThat(result.assertExitCode(1).err()).contains("the proxy requires a user and password");
            assertThat(proxyRequest.join()).contains("CONNECT login.invalid:443 HTTP/1.1");
        }
    }

    private static List<String> rejectConnectRequest(ServerSocket proxySocket) {
        try (Socket clientSocket = proxySocket.accept()) {
            List<String> headerLines = new BufferedReader(new InputStreamReader(clientSocket.getInputStream(), UTF_8))
                    .lines()
                    .takeWhile(line -> !line.isEmpty())
                    .toList();
            clientSocket
                    .getOutputStream()
                    .write("HTTP/1.1 407 Who Are You\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
            return headerLines;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
