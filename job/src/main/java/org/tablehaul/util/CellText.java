package org.tablehaul.util;

/** Trims and quotes the text of a file's cell. */
public final class CellText {
    private static final int MAX_QUOTED_CHARS = 60;

    private CellText() {}

    /**
     * Removes leading and trailing white space, including the no-break spaces of spreadsheets and the byte-order marks
     * of concatenated files.
     */
    public static String strip(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace(text.charAt(start))) {
            start++;
        }
        while (start < end && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isSpace(char character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character) || character == '\uFEFF';
    }

    /** Quotes {@code text} for an error message, truncated and with control characters replaced. */
    public static String quote(String text) {
        String truncatedText = text.length() > MAX_QUOTED_CHARS ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text;
        return '"' + truncatedText.replaceAll("[\\p{Cc}\\p{Cs}]", "?") + '"';
    }
}
