package org.tablehaul.storage.blob;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLDecoder;
import java.time.Duration;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.tablehaul.sim.server.Certificate;
import org.tablehaul.storage.Store;
import org.tablehaul.storage.TestStorageLocations;
import org.tablehaul.testing.StubHttpServer;

/** Uses two mock servers instead of Azurite: one issues tokens, and the other accepts every write. */
@Isolated("changes which certificates the JVM trusts")
class BlobEntraIT {
    @Test
    void aTokenAuthorizesTheTargetAndTheSourceOfACopy() throws Exception {
        SSLContext defaultSslContext = SSLContext.getDefault();
        SSLContext.setDefault(Certificate.createSslContext());
        String tokenResponse = "{\"token_type\":\"Bearer\",\"expires_in\":3600,\"access_token\":\"test-token\"}";
        try (StubHttpServer entraServer =
                        StubHttpServer.startHttps(request -> new StubHttpServer.StubResponse(200, tokenResponse));
                StubHttpServer blobServer =
                        StubHttpServer.startHttps(request -> new StubHttpServer.StubResponse(201, ""))) {
            Store store = new TestStorageLocations.TestStorageLocation(
                            "az://box",
                            Map.of(
                                    "TABLEHAUL_STORE_CONNECTION_STRING",
                                            "AuthMode=login;BlobEndpoint=" + blobServer.getUrl() + "/vault",
                                    "AZURE_AUTHORITY_HOST", entraServer.getUrl(),
                                    "AZURE_TENANT_ID", "our-tenant",
                                    "AZURE_CLIENT_ID", "our-client",
                                    "AZURE_CLIENT_SECRET", "hush"))
                    .openStore(Duration.ZERO);

            store.moveIfAbsent("a", "b");

            assertThat(entraServer.requests)
                    .anyMatch(request ->
                            URLDecoder.decode(request.body(), UTF_8).contains("https://storage.azure.com/.default"));
            assertThat(blobServer.requests)
                    .extracting(request -> request.headers().getFirst("Authorization"))
                    .containsExactly("Bearer test-token", "Bearer test-token");
            assertThat(blobServer.requests.get(0).headers().getFirst("x-ms-copy-source-authorization"))
                    .isEqualTo("Bearer test-token");
        } finally {
            SSLContext.setDefault(defaultSslContext);
        }
    }
}
