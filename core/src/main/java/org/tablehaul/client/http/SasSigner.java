package org.tablehaul.client.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Adds a shared access signature to every request. */
final class SasSigner implements Signer {
    private final String token;
    private final Map<String, String> fields = new HashMap<>();

    SasSigner(String token) {
        // In a query string a raw plus decodes to a space, and a signature has no spaces.
        this.token = token.replaceAll("(?<=(?:^|&)sig=[^&]{0,200})\\+", "%2B");
        for (String field : token.split("&", -1)) {
            String[] nameAndValue = field.split("=", 2);
            if (nameAndValue.length == 2 && !nameAndValue[1].isEmpty()) {
                fields.put(nameAndValue[0], URLDecoder.decode(nameAndValue[1], UTF_8));
            }
        }
    }

    @Override
    public String getQueryString() {
        return token;
    }

    @Override
    public String getKeyRange() {
        return Stream.of("spk", "srk", "epk", "erk")
                .filter(fields::containsKey)
                .map(name -> name + "=" + fields.get(name))
                .collect(Collectors.joining(" "));
    }

    @Override
    public String getErrorHint() {
        return "Check that the SAS is complete, is for this account and table, allows the operation (sp="
                + fields.getOrDefault("sp", "?") + ") and has not expired (se=" + fields.getOrDefault("se", "?") + ").";
    }
}
