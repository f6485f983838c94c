package org.tablehaul.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** SHA-256, for checksums and content-based identifiers. */
public final class Sha256 {
    private Sha256() {}

    public static MessageDigest createDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String toHex(MessageDigest digest) {
        return HexFormat.of().formatHex(digest.digest());
    }

    /**
     * Returns the hexadecimal digest of {@code texts}. Each is prefixed with its length, so their boundaries affect
     * the result.
     */
    public static String of(String... texts) {
        MessageDigest digest = createDigest();
        for (String text : texts) {
            digest.update((text.length() + ":" + text).getBytes(UTF_8));
        }
        return toHex(digest);
    }
}
