package org.tablehaul.sim;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.tablehaul.sim.server.Certificate;
import org.tablehaul.sim.server.Dispatcher;
import org.tablehaul.sim.server.Listener;
import org.tablehaul.sim.server.RequestAuthenticator;
import org.tablehaul.sim.server.Secondary;

/** One storage account on a loopback port. All its settings can be changed while it runs. */
public final class SimulatedService implements AutoCloseable {
    private static final String DEFAULT_ACCOUNT = "simaccount";

    private final Account account;
    private final RequestAuthenticator authenticator;
    private final Dispatcher dispatcher;
    private final Listener listener;
    private final String scheme;

    private SimulatedService(String accountName, @Nullable SSLContext sslContext) {
        account = new Account(accountName);
        authenticator = new RequestAuthenticator(accountName, account.clock, account.behaviour);
        dispatcher = new Dispatcher(account, authenticator);
        listener = new Listener(sslContext, dispatcher, account.statistics::recordViolation);
        scheme = sslContext == null ? "http" : "https";
    }

    public static SimulatedService start() {
        return start(DEFAULT_ACCOUNT);
    }

    public static SimulatedService start(String accountName) {
        return new SimulatedService(accountName, null);
    }

    /** Starts with TLS. Clients must trust {@link Certificate}. */
    public static SimulatedService startHttps() {
        return new SimulatedService(DEFAULT_ACCOUNT, Certificate.createSslContext());
    }

    public String getAccountName() {
        return account.name;
    }

    public String getAccountKey() {
        return RequestAuthenticator.KEY;
    }

    /** Returns the URL of the account, with no trailing slash. */
    public String getEndpoint() {
        return scheme + "://127.0.0.1:" + listener.getPort() + "/" + account.name;
    }

    public String getConnectionString() {
        return "DefaultEndpointsProtocol=" + scheme + ";AccountName=" + account.name + ";AccountKey="
                + RequestAuthenticator.KEY + ";TableEndpoint=" + getEndpoint();
    }

    public String getConnectionString(String sas) {
        return "TableEndpoint=" + getEndpoint() + ";SharedAccessSignature=" + sas;
    }

    /**
     * Returns the connection string of the read-only secondary endpoint, which serves the tables as of the last {@link
     * #syncSecondary}.
     */
    public String getSecondaryConnectionString() {
        return getConnectionString() + Secondary.SUFFIX;
    }

    public String getSecondaryConnectionString(String sas) {
        return "TableEndpoint=" + getEndpoint() + Secondary.SUFFIX + ";SharedAccessSignature=" + sas;
    }

    /**
     * Replicates every table to the secondary endpoint, and returns the new last sync time: the service's time, in whole
     * seconds. Before the first call the secondary has no tables, and its replication status is "bootstrap".
     */
    public Instant syncSecondary() {
        return dispatcher.secondary.sync();
    }

    /** Creates an account SAS, valid for one day, with {@code permissions} such as "rl". */
    public String createAccountSas(String permissions) {
        return authenticator.issueSas(Map.of("ss", "t", "srt", "sco", "sp", permissions));
    }

    /**
     * Creates a table SAS, valid for one day, restricted by any of the {@code bounds} "spk", "srk", "epk" and "erk".
     */
    public String createTableSas(String table, String permissions, Map<String, String> bounds) {
        Map<String, String> fields = new HashMap<>(bounds);
        fields.putAll(Map.of("tn", table, "sp", permissions));
        return authenticator.issueSas(fields);
    }

    public void acceptBearerTokens(Predicate<String> tokenValidator) {
        authenticator.bearerTokenValidator = tokenValidator;
    }

    /** Sets the service's clock ahead of the system clock by {@code offset}, or behind it if negative. */
    public void setClockOffset(Duration offset) {
        account.clock.setOffset(offset);
    }

    /** Returns the table {@code name}, and creates it empty if it does not exist. */
    public SimulatedTable getOrCreateTable(String name) {
        synchronized (account) {
            return account.findTable(name).orElseGet(() -> account.createTable(name, GeneratedEntities.EMPTY, null));
        }
    }

    /** Creates a table that starts with generated entities. Only later changes to it take memory. */
    public SimulatedTable generateTable(String name, KeyShape keyShape, EntityShape entityShape, long entityCount) {
        return account.createTable(name, new GeneratedEntities(keyShape, entityShape, entityCount), null);
    }

    /** Creates a table that validates and counts the entities written to it, and stays empty. */
    public Sink createSink(String name) {
        Sink sink = new Sink();
        account.createTable(name, GeneratedEntities.EMPTY, sink);
        return sink;
    }

    public List<String> getTableNames() {
        return account.getTables().stream().map(SimulatedTable::getName).toList();
    }

    public void dropTable(String name) {
        account.dropTable(name);
    }

    public Behaviour getBehaviour() {
        return account.behaviour;
    }

    public Faults getFaults() {
        return dispatcher.faults;
    }

    public Statistics getStatistics() {
        return account.statistics;
    }

    /**
     * Adds a hook that runs first on the request's thread. It may block, or throw an {@link ErrorResponseException}.
     */
    public void onRequest(Consumer<Request> hook) {
        dispatcher.requestHooks.add(hook);
    }

    /** Adds a hook that runs once a request has had its effect, before the reply is sent. */
    public void beforeReply(Consumer<Request> hook) {
        dispatcher.replyHooks.add(hook);
    }

    public void removeHooks() {
        dispatcher.requestHooks.clear();
        dispatcher.replyHooks.clear();
    }

    /** Returns a live view of all subsequent requests. */
    public List<Request> logRequests() {
        List<Request> requestLog = new CopyOnWriteArrayList<>();
        onRequest(requestLog::add);
        return Collections.unmodifiableList(requestLog);
    }

    @Override
    public void close() {
        listener.close();
    }
}
