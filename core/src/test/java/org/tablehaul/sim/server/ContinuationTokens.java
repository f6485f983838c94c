package org.tablehaul.sim.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.sim.Behaviour;
import org.tablehaul.sim.Checksum;
import org.tablehaul.sim.ErrorResponseException;
import org.tablehaul.sim.Request;
import org.tablehaul.sim.Statistics;

/** Encodes and decodes continuation tokens, and records the query that each was issued for. */
public final class ContinuationTokens {
    private static final String PARTITION_PARAMETER = "NextPartitionKey";
    private static final String ROW_PARAMETER = "NextRowKey";
    private static final String TABLE_PARAMETER = "NextTableName";
    private static final List<String> PARAMETER_NAMES = List.of(PARTITION_PARAMETER, ROW_PARAMETER, TABLE_PARAMETER);
    private static final String HEADER_PREFIX = "x-ms-continuation-";
    private static final Pattern STORAGE_TOKEN_PATTERN = Pattern.compile("(\\d+)!(\\d+)!([\\w*-]*)");
    private static final Pattern COSMOS_TOKEN_PATTERN =
            Pattern.compile("\\{\"token\":\"\\+RID:~([\\w+/=]+)\",\"range\":\\{\"min\":\"\",\"max\":\"FF\"}}");

    private static final Pattern LONE_SURROGATE = Pattern.compile("\\p{Cs}");
    private static final Pattern CHARACTER_TO_ESCAPE = Pattern.compile("[\\p{Cs}\uFFFD\\\\]");
    private static final Pattern ESCAPE_SEQUENCE = Pattern.compile("\\\\(\\d+);");

    private final Set<Long> issuedFingerprints = ConcurrentHashMap.newKeySet();
    private final AtomicLong emptyPageSerial = new AtomicLong(1);
    private final Statistics statistics;
    private final Behaviour behaviour;

    public ContinuationTokens(Statistics statistics, Behaviour behaviour) {
        this.behaviour = behaviour;
        this.statistics = statistics;
    }

    static boolean hasToken(Request request) {
        return PARAMETER_NAMES.stream().anyMatch(request.getQueryParameters()::containsKey);
    }

    /** Copies the token of {@code request} to {@code reply}. */
    static void copyToken(Request request, Reply reply) {
        Map<String, String> queryParameters = request.getQueryParameters();
        PARAMETER_NAMES.stream()
                .filter(queryParameters::containsKey)
                .forEach(name -> reply.withHeader(HEADER_PREFIX + name, queryParameters.get(name)));
    }

    /**
     * Returns the serial number that prefixes a token: 1, as on the real service, unless {@code pageSize} is 0. The
     * real service advances the token of an empty page through unused keys; the simulated table may have none, so the
     * serial number is incremented instead.
     */
    long generateSerial(int pageSize) {
        return pageSize == 0 ? emptyPageSerial.incrementAndGet() : 1;
    }

    void addKeyToken(Request request, Reply reply, EntityKey nextKey, long serial) {
        addToken(
                request,
                reply,
                Map.of(
                        PARTITION_PARAMETER,
                        encodeKey(nextKey.partitionKey(), serial),
                        ROW_PARAMETER,
                        encodeKey(nextKey.rowKey(), 1)));
    }

    void addPartitionToken(Request request, Reply reply, String partitionKey, long serial) {
        addToken(request, reply, Map.of(PARTITION_PARAMETER, encodeKey(partitionKey, serial)));
    }

    void addCosmosToken(Request request, Reply reply, EntityKey nextKey, long serial) {
        String encodedKeyPair = encodeKey(nextKey.partitionKey(), serial) + " " + encodeKey(nextKey.rowKey(), 1);
        String token = "+RID:~" + Base64.getEncoder().encodeToString(encodedKeyPair.getBytes(UTF_8));
        addToken(
                request,
                reply,
                Map.of(
                        PARTITION_PARAMETER,
                        "{\"token\":\"" + token + "\",\"range\":{\"min\":\"\",\"max\":\"FF\"}}",
                        ROW_PARAMETER,
                        "NA"));
    }

    void addTableToken(Request request, Reply reply, String sortKey, long serial) {
        addToken(request, reply, Map.of(TABLE_PARAMETER, encodeKey(sortKey, serial)));
    }

    private void addToken(Request request, Reply reply, Map<String, String> token) {
        issuedFingerprints.add(computeFingerprint(request, token));
        token.forEach((name, value) -> reply.withHeader(HEADER_PREFIX + name, value));
    }

    /** Returns the key at which {@code request} resumes. */
    Optional<EntityKey> readResumeKey(Request request) {
        if (!hasToken(request)) {
            return Optional.empty();
        }
        Map<String, String> queryParameters = validateToken(request);
        Matcher cosmosMatcher = COSMOS_TOKEN_PATTERN.matcher(queryParameters.getOrDefault(PARTITION_PARAMETER, ""));
        if (cosmosMatcher.matches()) {
            String[] encodedKeys = new String(Base64.getDecoder().decode(cosmosMatcher.group(1)), UTF_8).split(" ", 2);
            return Optional.of(new EntityKey(decodeKey(encodedKeys[0]), decodeKey(encodedKeys[1])));
        }
        return Optional.of(new EntityKey(
                decodeKey(queryParameters.getOrDefault(PARTITION_PARAMETER, "")),
                queryParameters.containsKey(ROW_PARAMETER) ? decodeKey(queryParameters.get(ROW_PARAMETER)) : ""));
    }

    /** Returns the sort key of the table at which {@code request} resumes. */
    String readResumeTable(Request request) {
        return hasToken(request) ? decodeKey(validateToken(request).getOrDefault(TABLE_PARAMETER, "")) : "";
    }

    private Map<String, String> validateToken(Request request) {
        Map<String, String> queryParameters = request.getQueryParameters();
        if (!issuedFingerprints.contains(computeFingerprint(request, queryParameters))) {
            statistics.recordViolation("a token that was not made for this query: " + request);
        }
        return queryParameters;
    }

    private long computeFingerprint(Request request, Map<String, String> token) {
        List<String> options = Stream.of("$filter", "$select", "$top")
                .filter(option -> !behaviour.usesUtf8Tokens || option.equals("$filter"))
                .map(request.getQueryParameters()::get)
                .toList();
        return Checksum.hashString(
                0,
                request.getTableName().toLowerCase(Locale.ROOT)
                        + options
                        + PARAMETER_NAMES.stream().map(token::get).toList());
    }

    private String encodeKey(String key, long serial) {
        String wellFormedKey = behaviour.usesUtf8Tokens
                ? LONE_SURROGATE.matcher(key).replaceAll("\uFFFD")
                : CHARACTER_TO_ESCAPE
                        .matcher(key)
                        .replaceAll(match -> "\\\\" + (int) match.group().charAt(0) + ";");
        String text = Base64.getEncoder()
                .encodeToString(wellFormedKey.getBytes(UTF_8))
                .replace('=', '-')
                .replace('+', '*')
                .replace('/', '_');
        return serial + "!" + text.length() + "!" + text;
    }

    private static String decodeKey(String token) {
        Matcher tokenMatcher = STORAGE_TOKEN_PATTERN.matcher(token);
        if (!tokenMatcher.matches()
                || !tokenMatcher
                        .group(2)
                        .equals(Integer.toString(tokenMatcher.group(3).length()))) {
            throw ErrorResponseException.createInvalidInput("One of the request inputs is not valid.");
        }
        String key = new String(
                Base64.getDecoder()
                        .decode(tokenMatcher
                                .group(3)
                                .replace('-', '=')
                                .replace('*', '+')
                                .replace('_', '/')),
                UTF_8);
        return ESCAPE_SEQUENCE
                .matcher(key)
                .replaceAll(escapeMatch ->
                        Matcher.quoteReplacement(Character.toString(Integer.parseInt(escapeMatch.group(1)))));
    }
}
