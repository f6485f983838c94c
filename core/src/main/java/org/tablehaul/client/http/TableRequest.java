package org.tablehaul.client.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Map;
import org.tablehaul.base.Failure;
import org.tablehaul.util.Surrogates;

/**
 * One unsigned request.
 *
 * @param path relative to the account's endpoint, percent-encoded, with a leading slash
 * @param parameters the query parameters, not encoded
 */
@SuppressWarnings("ArrayRecordComponent") // equals and hashCode are never called.
record TableRequest(
        String method, String path, Map<String, String> parameters, Map<String, String> headers, byte[] body) {
    static TableRequest createGet(String path, Map<String, String> parameters) {
        return new TableRequest("GET", path, parameters, Map.of(), new byte[0]);
    }

    boolean hasSameHead(TableRequest other) {
        return path.equals(other.path) && method.equals(other.method) && headers.equals(other.headers);
    }

    /** Percent-encodes text once, for a path or a query. */
    static String percentEncode(String text) {
        for (int i = 0; i < text.length(); i++) {
            char codeUnit = text.charAt(i);
            if (codeUnit > 'z' || !(Character.isLetterOrDigit(codeUnit) || codeUnit == '-')) {
                if (Surrogates.hasLoneSurrogate(text)) {
                    // The encoder would write '?', which would address another key.
                    throw Failure.permanent(
                            "a URL cannot encode an unpaired surrogate: " + Surrogates.escapeLoneSurrogates(text));
                }
                return URLEncoder.encode(text, UTF_8).replace("+", "%20");
            }
        }
        // Fast path: most keys need no encoding, and URLEncoder is slow.
        return text;
    }
}
