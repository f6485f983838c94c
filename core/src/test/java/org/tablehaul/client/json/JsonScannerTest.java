package org.tablehaul.client.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonEncoding;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.base.Failure;
import org.tablehaul.testing.Fuzz;

/** Uses Jackson as the reference parser: both parsers must accept the same inputs and return the same values. */
class JsonScannerTest {
    private static final String SAMPLE = """
            ["", "plain text of more than a word", "é😀\\u00e9\\ud83d\\ude00\\n\\"\\\\", "\\\\",
             0,-0,7,-15,1.5,0.25e3,1E+24,-2e-7,12345678901234567890,true,false,null]""";

    /** Disables Jackson's limit of 1,000 digits per number, which the JSON grammar does not have. */
    private static final JsonFactory JACKSON_FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .build();

    @Test
    void matchesJacksonOnCorruptInput() {
        Random random = new Random(1);
        Fuzz.fuzzText(SAMPLE, 20_000, input -> {
            // Re-encodes the input as valid UTF-8. Both parsers leave invalid sequences, such as overlong forms, to
            // Jackson's decoder.
            byte[] json = input.getText().getBytes(UTF_8);
            Optional<List<String>> actual = parseWithScanner(createChunkedStream(1 + random.nextInt(40), json));
            assertThat(actual).isEqualTo(parseWithJackson(json));
            if (actual.isEmpty()) {
                throw Failure.permanent("not JSON");
            }
        });
    }

    @Property(tries = 200, seed = "1")
    void parsesAnyStringAcrossReadBoundaries(
            @ForAll @Size(max = 20) List<@StringLength(max = 3000) String> texts,
            @ForAll boolean shouldEscapeNonAscii,
            @ForAll @IntRange(min = 1, max = 50_000) int readSize)
            throws IOException {
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        try (JsonGenerator generator = JsonFactory.builder()
                .configure(JsonWriteFeature.ESCAPE_NON_ASCII, shouldEscapeNonAscii)
                .build()
                .createGenerator(json, JsonEncoding.UTF8)) {
            generator.writeArray(texts.toArray(String[]::new), 0, texts.size());
        }
        assertThat(parseWithScanner(createChunkedStream(readSize, json.toByteArray())))
                .hasValue(texts.stream().map(text -> "STRING " + text).toList());
    }

    @Test
    void readsAStringUpToTheLimit() throws IOException {
        String maxLengthString = "a".repeat(JsonScanner.MAX_TOKEN_BYTES - 2);
        assertThat(createScanner('"' + maxLengthString + '"').readString().length())
                .isEqualTo(maxLengthString.length());
        assertThatThrownBy(createScanner('"' + maxLengthString + "a\"")::readString)
                .isInstanceOf(JsonParseException.class);
    }

    @Test
    void skipsDeepNestingWithoutRecursion() throws IOException {
        JsonScanner scanner = createScanner("[{\"a\":".repeat(100_000) + "\"]\"" + "}]".repeat(100_000) + "\"next\"");
        assertThat(scanner.readValue()).isEqualTo(JsonScanner.TokenKind.NESTED);
        assertThat(scanner.readString()).isEqualTo("next");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5, 6, 7, 13, 14, 15, 40})
    void skipsAnEncodedNameOnlyOnAnExactMatch(int length) throws IOException {
        String name = '"' + "n".repeat(length) + '"';
        JsonScanner scanner =
                createScanner(name + name + name.replaceFirst("\"$", "x\"") + name.substring(0, length + 1));
        scanner.readString();
        EncodedName encodedName = scanner.getLastString();

        assertThat(scanner.skip(encodedName)).isTrue();
        assertThat(scanner.skip(encodedName)).isFalse();
        assertThat(scanner.readString()).endsWith("x");
        assertThat(scanner.skip(encodedName)).isFalse();
    }

    private static JsonScanner createScanner(String json) {
        return new JsonScanner(new ByteArrayInputStream(json.getBytes(UTF_8)));
    }

    private static InputStream createChunkedStream(int maxReadSize, byte[] bytes) {
        return new ByteArrayInputStream(bytes) {
            @Override
            public synchronized int read(byte[] buffer, int offset, int length) {
                return super.read(buffer, offset, Math.min(maxReadSize, length));
            }
        };
    }

    /** Returns the items of a flat JSON array, or empty for any other input. */
    private static Optional<List<String>> parseWithScanner(InputStream in) throws IOException {
        JsonScanner scanner = new JsonScanner(in);
        List<String> items = new ArrayList<>();
        try {
            for (boolean hasMore = scanner.enterContainer('[', ']'); hasMore; hasMore = scanner.hasMore(']')) {
                JsonScanner.TokenKind kind = scanner.readValue();
                if (kind == JsonScanner.TokenKind.NESTED) {
                    return Optional.empty();
                }
                items.add(kind + " "
                        + (kind == JsonScanner.TokenKind.NUMBER
                                ? scanner.getText().parseDouble()
                                : scanner.getText().decodeString()));
            }
            return scanner.isAtEnd() ? Optional.of(items) : Optional.empty();
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    private static Optional<List<String>> parseWithJackson(byte[] jsonBytes) throws IOException {
        List<String> items = new ArrayList<>();
        try (JsonParser parser = JACKSON_FACTORY.createParser(new String(jsonBytes, UTF_8))) {
            if (parser.nextToken() != JsonToken.START_ARRAY) {
                return Optional.empty();
            }
            while (parser.nextToken().isScalarValue()) {
                items.add(
                        parser.currentToken().isNumeric()
                                ? "NUMBER " + Double.parseDouble(parser.getText())
                                : parser.currentToken().name().replace("VALUE_", "") + " " + parser.getText());
            }
            return parser.hasToken(JsonToken.END_ARRAY) && parser.nextToken() == null
                    ? Optional.of(items)
                    : Optional.empty();
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }
}
