package org.tablehaul.testing;

import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.tablehaul.sim.SimulatedService;
import org.tablehaul.testing.StubHttpServer.StubResponse;

/** A token endpoint on loopback, whose tokens a simulated account accepts. */
public final class FakeEntra implements AutoCloseable {
    public final Set<String> validTokens = ConcurrentHashMap.newKeySet();

    /** Responses that the endpoint returns, in order, before it issues tokens again. */
    public final Queue<StubResponse> injectedResponses = new ConcurrentLinkedQueue<>();

    public final StubHttpServer endpoint = StubHttpServer.startHttps(request -> createResponse());

    public FakeEntra(SimulatedService service) {
        service.acceptBearerTokens(validTokens::contains);
    }

    private StubResponse createResponse() {
        StubResponse injectedResponse = injectedResponses.poll();
        if (injectedResponse != null) {
            return injectedResponse;
        }
        String token = "token-" + endpoint.requests.size();
        validTokens.add(token);
        return new StubResponse(
                200, "{\"token_type\":\"Bearer\",\"expires_in\":3600,\"access_token\":\"" + token + "\"}");
    }

    /** Sets the environment variables that a workload identity and a service principal have in common. */
    public Cli configureEnvironment(Cli cli) {
        return cli.setVariable("AZURE_AUTHORITY_HOST", endpoint.getUrl())
                .setVariable("AZURE_TENANT_ID", "our-tenant")
                .setVariable("AZURE_CLIENT_ID", "our-client");
    }

    @Override
    public void close() {
        endpoint.close();
    }
}
