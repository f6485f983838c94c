package org.tablehaul.util;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Escapes and aligns text for a terminal, so that data cannot inject control sequences. */
public final class TerminalText {
    /**
     * Control characters, unpaired surrogates, line and paragraph separators, and bidirectional formatting characters.
     */
    private static final Pattern UNSAFE_CHARACTER_PATTERN =
            Pattern.compile("[\\p{Cc}\\p{Cs}\\x{2028}-\\x{202E}\\x{2066}-\\x{2069}]");

    private TerminalText() {}

    /** Replaces each unsafe character with its JSON escape sequence, so that JSON stays valid. */
    public static String escape(String text) {
        return UNSAFE_CHARACTER_PATTERN
                .matcher(text)
                .replaceAll(match ->
                        "\\\\u" + HexFormat.of().toHexDigits(match.group().charAt(0)));
    }

    /** Formats rows of equal length as aligned columns, with each cell escaped. */
    public static String formatColumns(List<List<String>> rows) {
        List<List<String>> escapedRows = rows.stream()
                .map(row -> row.stream().map(TerminalText::escape).toList())
                .toList();
        int[] widths = new int[rows.get(0).size()];
        escapedRows.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], getDisplayWidth(row.get(i)))));
        StringJoiner text = new StringJoiner("\n");
        for (List<String> row : escapedRows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < widths.length; i++) {
                line.append(row.get(i)).append(" ".repeat(widths[i] - getDisplayWidth(row.get(i)) + 2));
            }
            text.add(line.toString().stripTrailing());
        }
        return text.toString();
    }

    /**
     * Returns the width in terminal cells: two for most East Asian characters and emoji, and none for a combining
     * mark.
     */
    private static int getDisplayWidth(String text) {
        return text.codePoints()
                .map(codePoint -> Character.getType(codePoint) == Character.NON_SPACING_MARK
                        ? 0
                        : (codePoint >= 0x2E80 && codePoint <= 0xD7A3)
                                        || (codePoint >= 0xFF01 && codePoint <= 0xFF60)
                                        || codePoint >= 0x1F300
                                ? 2
                                : 1)
                .sum();
    }
}
