package org.tablehaul.sim.server;

import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.tablehaul.entity.EdmType;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.ErrorResponseException;
import org.tablehaul.sim.Filter;
import org.tablehaul.sim.Limits;

/** Parses a {@code $filter} by recursive descent, and rejects what the service rejects. */
final class FilterParser {
    private static final int MAX_COMPARISONS = 15;
    private static final Pattern TOKEN = Pattern.compile("\\G *+([()]|[A-Za-z]*+'(?:[^']++|'')*+'|[^ ()']++) *+");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?[LlDd]?");
    /** Maps each operator to its equivalent for swapped operands. */
    private static final Map<String, String> SWAPPED_OPERATORS =
            Map.of("eq", "eq", "ne", "ne", "gt", "lt", "ge", "le", "lt", "gt", "le", "ge");

    private final Queue<String> tokens = new ArrayDeque<>();
    private int comparisonCount;

    private FilterParser(String text) {
        Matcher tokenMatcher = TOKEN.matcher(text);
        int end = 0;
        for (; tokenMatcher.find(); end = tokenMatcher.end()) {
            tokens.add(tokenMatcher.group(1));
        }
        requireCondition(end == text.length());
    }

    static Filter parse(String text) {
        if (text.isBlank()) {
            return new Filter.And(List.of());
        }
        try {
            FilterParser parser = new FilterParser(text);
            Filter filter = parser.parseOr();
            requireCondition(parser.tokens.isEmpty());
            return filter;
        } catch (IllegalArgumentException e) {
            throw ErrorResponseException.createInvalidInput("Syntax error in '" + text + "'.");
        }
    }

    private Filter parseOr() {
        Filter left = parseAnd();
        return acceptToken("or") ? new Filter.Or(left, parseOr()) : left;
    }

    private Filter parseAnd() {
        Filter left = parseTerm();
        return acceptToken("and") ? new Filter.And(List.of(left, parseAnd())) : left;
    }

    private Filter parseTerm() {
        if (acceptToken("not")) {
            return new Filter.Not(parseTerm());
        }
        if (acceptToken("(")) {
            Filter innerFilter = parseOr();
            requireCondition(acceptToken(")"));
            return innerFilter;
        }
        if (++comparisonCount > MAX_COMPARISONS) {
            throw ErrorResponseException.createInvalidInput(
                    "The filter has more than " + MAX_COMPARISONS + " comparisons.");
        }
        String left = readToken();
        if (isName(left) && !SWAPPED_OPERATORS.containsKey(Objects.toString(tokens.peek()))) {
            return new Filter.Comparison(left, "eq", Value.ofBoolean(true));
        }
        String operator = readToken();
        String right = readToken();
        requireCondition(SWAPPED_OPERATORS.containsKey(operator) && isName(left) != isName(right));
        return isName(left)
                ? new Filter.Comparison(left, operator, parseConstant(right))
                : new Filter.Comparison(right, SWAPPED_OPERATORS.get(operator), parseConstant(left));
    }

    private static boolean isName(String token) {
        return Limits.isPropertyName(token) && !List.of("true", "false", "null").contains(token);
    }

    private static Value parseConstant(String token) {
        int quoteIndex = token.indexOf('\'');
        if (quoteIndex >= 0) {
            String text = token.substring(quoteIndex + 1, token.length() - 1).replace("''", "'");
            return switch (token.substring(0, quoteIndex)) {
                case "" -> Value.ofString(text);
                case "datetime" -> Value.parse(EdmType.DATE_TIME, text);
                case "guid" -> Value.parse(EdmType.GUID, text);
                case "X", "binary" -> Value.ofBinary(HexFormat.of().parseHex(text));
                default -> throw new IllegalArgumentException(token);
            };
        }
        if (!NUMBER.matcher(token).matches()) {
            return Value.parse(EdmType.BOOLEAN, token);
        }
        EdmType type =
                token.matches(".*[Ll]") ? EdmType.INT64 : token.matches("-?\\d+") ? EdmType.INT32 : EdmType.DOUBLE;
        return Value.parse(type, token.replaceFirst("[LlDd]$", ""));
    }

    private boolean acceptToken(String token) {
        return token.equals(tokens.peek()) && tokens.poll() != null;
    }

    private String readToken() {
        requireCondition(!tokens.isEmpty());
        return tokens.remove();
    }

    private static void requireCondition(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException();
        }
    }
}
