package org.tablehaul.client.account;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.Context;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.tablehaul.base.Failure;
import org.tablehaul.testing.StubHttpServer;

class TokenEndpointClientTest {
    @AutoClose
    private final StubHttpServer server =
            StubHttpServer.startHttp(request -> new StubHttpServer.StubResponse(404, "{}"));

    private HttpResponse sendGetRequest(String path) {
        return new TokenEndpointClient(Optional.empty())
                .sendSync(new HttpRequest(HttpMethod.GET, server.getUrl() + path), Context.NONE);
    }

    @Test
    void http404IsTemporaryOnlyFromAMetadataService() {
        assertThatThrownBy(() -> sendGetRequest("/metadata/identity/oauth2/token"))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.TEMPORARY));
        assertThat(sendGetRequest("/tenant/oauth2/v2.0/token").getStatusCode()).isEqualTo(404);
    }
}
