package org.tablehaul.util;

import java.util.regex.Pattern;

/** Redacts credentials from external text, such as a library's message or a mistyped argument. */
public final class Secrets {
    private static final Pattern SETTING =
            Pattern.compile("(?i)(AccountKey|SharedAccessSignature|sig|password|secret)=[^;&\\s']+");
    private static final Pattern LOGIN = Pattern.compile("(://[^/:@\\s]*+):[^/@\\s]++@");

    /** An Authorization header or a URL-encoded SAS signature, which a proxy's error response may quote. */
    private static final Pattern QUOTED_CREDENTIAL =
            Pattern.compile("(Bearer (?=\\S{20})|SharedKey(?:Lite)? [^:\\s]++:|(?i:sig%3D))[^;&\\s']++");

    private Secrets() {}

    public static String redact(String text) {
        String redactedText = SETTING.matcher(text).replaceAll("$1=...");
        redactedText = QUOTED_CREDENTIAL.matcher(redactedText).replaceAll("$1...");
        return LOGIN.matcher(redactedText).replaceAll("$1:...@");
    }
}
