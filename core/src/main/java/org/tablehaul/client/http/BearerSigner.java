package org.tablehaul.client.http;

import java.time.Duration;
import org.apache.hc.core5.http.HttpRequest;
import org.tablehaul.base.Failure;
import org.tablehaul.client.RetryableException;
import org.tablehaul.client.account.TokenCache;

/** Sends an Entra ID token with every request. */
final class BearerSigner implements Signer {
    private static final String HEADER = "Authorization";
    private static final String SCHEME = "Bearer ";

    private final TokenCache tokenCache;
    private final boolean isCosmos;

    BearerSigner(TokenCache tokenCache, boolean isCosmos) {
        this.tokenCache = tokenCache;
        this.isCosmos = isCosmos;
    }

    @Override
    public void sign(HttpRequest request, String resource, String date) {
        try {
            request.setHeader(HEADER, SCHEME + tokenCache.getToken());
        } catch (Failure e) {
            throw e.kind() == Failure.Kind.TEMPORARY
                    ? new RetryableException(RetryableException.Reason.BROKEN, e.getMessage(), Duration.ZERO, e)
                    : e;
        }
    }

    @Override
    public boolean tryRenewCredential(HttpRequest rejectedRequest) {
        tokenCache.invalidateToken(
                rejectedRequest.getFirstHeader(HEADER).getValue().substring(SCHEME.length()));
        return true;
    }

    @Override
    public String getErrorHint() {
        return "Check that the Entra ID identity is in the account's tenant and has "
                + (isCosmos
                        ? "a Cosmos DB data-plane role."
                        : "the role Storage Table Data Reader (to write, Storage Table Data Contributor);"
                                + " Owner and Contributor give no access to data.");
    }
}
