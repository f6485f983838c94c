package org.tablehaul.client.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.exception.ClientAuthenticationException;
import java.net.ConnectException;
import java.time.Clock;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.tablehaul.base.Failure;
import org.tablehaul.client.RetryPolicy;
import org.tablehaul.client.account.ConnectionString;
import org.tablehaul.sim.ErrorResponseException;
import org.tablehaul.sim.SimulatedService;
import reactor.core.publisher.Mono;

class TableAccountTest {
    @AutoClose
    private final SimulatedService service = SimulatedService.start();

    private final List<String> requestedScopes = new CopyOnWriteArrayList<>();
    private final TokenCredential sequentialTokenCredential = request -> {
        requestedScopes.addAll(request.getScopes());
        return Mono.just(new AccessToken(
                "token-" + requestedScopes.size(),
                OffsetDateTime.now(ZoneOffset.UTC).plusHours(1)));
    };

    private static TableAccount openAccount(String settings, TokenCredential credential) {
        return TableAccount.withCredential(
                ConnectionString.parse(settings, "the test"),
                credential,
                Map.of(),
                Duration.ofSeconds(60),
                Clock.systemUTC());
    }

    private List<String> listTables(TokenCredential credential) {
        try (TableAccount account = openAccount("TableEndpoint=" + service.getEndpoint(), credential)) {
            return account.listTables(new RetryPolicy(Duration.ZERO));
        }
    }

    @Test
    void aTokenCredentialRequiresNoAccountKey() {
        service.getOrCreateTable("Orders");
        service.acceptBearerTokens("token-1"::equals);

        assertThat(listTables(sequentialTokenCredential)).containsExactly("Orders");
        assertThat(requestedScopes).containsExactly("https://storage.azure.com/.default");
    }

    @Test
    void aRejectedTokenIsRefreshed() {
        service.getOrCreateTable("Orders");
        service.acceptBearerTokens("token-2"::equals);

        assertThat(listTables(sequentialTokenCredential)).containsExactly("Orders");
    }

    @Test
    void aMissingRoleDoesNotRefreshTheToken() {
        service.onRequest(request -> {
            throw new ErrorResponseException(403, "AuthorizationPermissionMismatch", "This request is not authorized.");
        });
        assertThatThrownBy(() -> listTables(sequentialTokenCredential))
                .hasMessageContaining("Storage Table Data Reader");
        assertThat(requestedScopes).hasSize(1);
    }

    @Test
    void aTokenCredentialRequiresHttps() {
        assertThatThrownBy(() -> openAccount("TableEndpoint=http://account.invalid", sequentialTokenCredential))
                .hasMessageContaining("only over https");
    }

    @Test
    void aTokenCredentialFailsPermanentlyOnlyIfItIsRejected() {
        assertThatThrownBy(() -> listTables(request -> Mono.error(new ConnectException())))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.TEMPORARY));

        var rejection = new ClientAuthenticationException("bad assertion eyJhush.hush", null);
        assertThatThrownBy(() -> listTables(request -> Mono.error(rejection)))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.PERMANENT))
                .hasMessageEndingWith("bad assertion ...")
                .hasNoCause();
    }
}
