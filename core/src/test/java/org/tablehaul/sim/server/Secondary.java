package org.tablehaul.sim.server;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.tablehaul.sim.Account;
import org.tablehaul.sim.ByteBuilder;
import org.tablehaul.sim.ErrorResponseException;
import org.tablehaul.sim.Request;

/** The read-only replica of an account. Its tables change only in {@link #sync}. */
public final class Secondary {
    public static final String SUFFIX = "-secondary";

    private final Account primaryAccount;
    private volatile Account replica;
    private volatile Optional<Instant> lastSyncTime = Optional.empty();

    Secondary(Account primaryAccount) {
        this.primaryAccount = primaryAccount;
        replica = primaryAccount.copyTables();
    }

    /** The tables as of the last sync time. */
    Account getReplica() {
        return replica;
    }

    boolean isTargetOf(Request request) {
        return request.getRawPath().startsWith("/" + primaryAccount.name + SUFFIX + "/");
    }

    /** Copies the primary's tables, and returns the new last sync time, in whole seconds as the service reports it. */
    public synchronized Instant sync() {
        // The time is read first and published last, so the replica always has every write that precedes it.
        Instant syncTime = primaryAccount.clock.now().truncatedTo(ChronoUnit.SECONDS);
        replica = primaryAccount.copyTables();
        lastSyncTime = Optional.of(syncTime);
        return syncTime;
    }

    /** Handles Get Table Service Stats. */
    Reply handleStatsRequest(Request request) {
        if (!isTargetOf(request)) {
            throw new ErrorResponseException(
                    400,
                    "InvalidQueryParameterValue",
                    "Value for one of the query parameters specified in the request URI is invalid.");
        }
        Optional<Instant> syncTime = lastSyncTime;
        String xml = "<?xml version=\"1.0\" encoding=\"utf-8\"?><StorageServiceStats><GeoReplication><Status>"
                + (syncTime.isPresent() ? "live" : "bootstrap") + "</Status><LastSyncTime>"
                + syncTime.map(Dispatcher.HTTP_DATE::format).orElse("")
                + "</LastSyncTime></GeoReplication></StorageServiceStats>";
        return new Reply(200, new ByteBuilder().add(xml)).withHeader("Content-Type", "application/xml");
    }
}
