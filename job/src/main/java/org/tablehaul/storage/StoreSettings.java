package org.tablehaul.storage;

import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.tablehaul.client.account.ConnectionString;

/**
 * The connection settings for remote storage locations. The suppliers are called only for Blob storage.
 *
 * @param storeAccount the connection string configured specifically for the store
 * @param tableAccount the connection string of the account whose tables are exported
 * @param retryFor the maximum time for which one request is retried
 * @param requestTimeout the maximum idle time within a request
 * @param cancellationCheck throws to cancel the retries
 */
public record StoreSettings(
        Map<String, String> environment,
        Supplier<Optional<ConnectionString>> storeAccount,
        Supplier<Optional<ConnectionString>> tableAccount,
        Duration retryFor,
        Duration requestTimeout,
        Runnable cancellationCheck) {

    /** Returns the value of the first environment variable in {@code names} that is set and not blank. */
    public Optional<String> findVariable(String... names) {
        return Arrays.stream(names)
                .map(name -> environment.getOrDefault(name, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    /** Omits the components, because the environment contains secrets. */
    @Override
    public String toString() {
        return "StoreSettings";
    }
}
