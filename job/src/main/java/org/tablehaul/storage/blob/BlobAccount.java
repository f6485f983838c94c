package org.tablehaul.storage.blob;

import java.net.URI;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.tablehaul.base.Failure;
import org.tablehaul.client.account.ConnectionString;
import org.tablehaul.client.account.ConnectionString.Service;
import org.tablehaul.storage.StoreSettings;
import org.tablehaul.util.ErrorHint;

/**
 * A Blob endpoint, and the credentials that may be sent to it.
 *
 * @param keyOrSas empty to authenticate with Entra ID
 */
record BlobAccount(URI endpoint, Optional<ConnectionString> keyOrSas) {
    /**
     * An Entra ID token is valid for every account that its identity can access. For an endpoint known only from a
     * URL, it is therefore sent only to Azure's hosts.
     */
    private static final Pattern AZURE_ENDPOINT = Pattern.compile("https://[a-z0-9.-]+\\.blob\\."
            + "(core\\.(windows\\.net|chinacloudapi\\.cn|usgovcloudapi\\.net)|storage\\.azure\\.net)"
            + "|https://([a-z0-9]+-)?onelake\\.blob\\.fabric\\.microsoft\\.com");

    /** Returns the account for an {@code az://} location, which does not specify one. */
    static BlobAccount resolveDefault(StoreSettings settings) {
        return of(settings.storeAccount()
                .get()
                .or(() -> findTableAccount(settings))
                .orElseThrow(() -> ErrorHint.SET_STORE_CREDENTIALS.attachTo(
                        Failure.usage("no Blob storage account is known for an az:// location"))));
    }

    static BlobAccount resolveByEndpoint(String address, StoreSettings settings) {
        String requestedEndpoint = normalizeEndpoint(address);
        Predicate<ConnectionString> endpointFilter = account -> findEndpoint(account, Service.BLOB)
                .filter(accountEndpoint ->
                        normalizeEndpoint(accountEndpoint.toString()).equals(requestedEndpoint))
                .isPresent();
        Optional<ConnectionString> matchingAccount = settings.storeAccount()
                .get()
                .filter(endpointFilter)
                .or(() -> findTableAccount(settings).filter(endpointFilter));
        if (matchingAccount.isPresent()) {
            return of(matchingAccount.get());
        }
        boolean usesEntra = settings.findVariable("AZURE_STORAGE_AUTH_MODE")
                .filter("login"::equalsIgnoreCase)
                .isPresent();
        if (usesEntra && AZURE_ENDPOINT.matcher(requestedEndpoint).matches()) {
            return new BlobAccount(URI.create(requestedEndpoint), Optional.empty());
        }
        throw ErrorHint.SET_STORE_CREDENTIALS.attachTo(
                Failure.usage(
                        "no credentials are given for " + requestedEndpoint
                                + ", and another account's are never sent to it. For an account in Azure, AZURE_STORAGE_AUTH_MODE=login works; any other needs a connection string with that BlobEndpoint"));
    }

    private static BlobAccount of(ConnectionString account) {
        if (account.usesEntra()) {
            return new BlobAccount(account.getEndpoint(Service.BLOB), Optional.empty());
        } else if (account.findAccountKey().isEmpty() && account.findSas().isEmpty()) {
            throw account.createUsageError("it has neither AccountKey nor SharedAccessSignature");
        }
        return new BlobAccount(account.getEndpoint(Service.BLOB), Optional.of(account));
    }

    /**
     * Returns the Table account's connection string, unless its Blob endpoint may have been derived from the account
     * name alone. A storage account with the same name as a Cosmos DB or emulator account can belong to a third party.
     */
    private static Optional<ConnectionString> findTableAccount(StoreSettings settings) {
        return settings.tableAccount()
                .get()
                .filter(account -> findEndpoint(account, Service.BLOB)
                        .map(URI::getHost)
                        .filter(blobHost -> !blobHost.contains(".blob.")
                                || findEndpoint(account, Service.TABLE)
                                        .map(tableEndpoint -> tableEndpoint
                                                .getHost()
                                                .equalsIgnoreCase(blobHost.replace(".blob.", ".table.")))
                                        .orElse(true))
                        .isPresent());
    }

    /** Returns the endpoint of {@code service}, or empty if {@code account} does not define one. */
    private static Optional<URI> findEndpoint(ConnectionString account, Service service) {
        try {
            return Optional.of(account.getEndpoint(service));
        } catch (Failure e) {
            return Optional.empty();
        }
    }

    private static String normalizeEndpoint(String address) {
        return address.toLowerCase(Locale.ROOT)
                .replaceFirst("^(https://[^/]*):443\\b|^(http://[^/]*):80\\b", "$1$2")
                .replaceFirst("/$", "");
    }
}
