package org.tablehaul.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.base.Failure;
import org.tablehaul.entity.Value;
import org.tablehaul.input.InputFileOptions.DateOrder;
import org.tablehaul.input.InputFileOptions.DecimalMark;
import org.tablehaul.util.ErrorHint;

class ValueParserTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            , | Double   | 1.234                           | 1.234
            , | Double   | 1,234.5                         | 1234.5
            , | Double   | 1,5                             | 1.5
            ; | Double   | -1.234,5                        | -1234.5
            ; | Double   | 0.125                           | 0.125
            ; | Double   | 1'234.5                         | 1234.5
            ; | Double   | 1,5E+24                         | 1.5E24
            ; | Double   | -INF                            | -Infinity
            , | Int32    | 1,000                           | 1000
            , | Int32    | +5.0                            | 5
            , | Int32    | 12,34,567                       | 1234567
            ; | Int32    | 1.234                           | 1234
            ; | Int64    | −9 007 199 254 740 993          | -9007199254740993
            , | Boolean  | FALSE                           | false
            , | Guid     | {0A1B2C3D00004000800000000000ABCD} | 0a1b2c3d-0000-4000-8000-00000000abcd
            , | DateTime | 2027-01-02                      | 2027-01-02T00:00:00Z
            , | DateTime | 2027/1/2 3:04:05.1234567 +01:00 | 2027-01-02T02:04:05.1234567Z
            , | DateTime | 1/13/2027 12:04 AM              | 2027-01-13T00:04:00Z
            , | DateTime | 13.01.2027 15:04                | 2027-01-13T15:04:00Z
            , | DateTime | 02/02/2027                      | 2027-02-02T00:00:00Z
            , | DateTime | Sat, 02 Jan 2027 03:04:05 GMT   | 2027-01-02T03:04:05Z
            , | DateTime | January 2, 2027, 3:04 pm        | 2027-01-02T15:04:00Z
            """)
    void parsesUnambiguousValues(String separator, String type, String cell, String expected) throws IOException {
        assertThat(readCsvValue(separator, type, cell, InputFileFixtures.DEFAULTS))
                .hasToString(type + " " + expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            , | Double   | 1e999              | out of range
            , | Double   | 1,23,4             | not a number
            , | Int32    | 1.234              | not an integer
            , | Int32    | 2147483648         | out of range
            , | Int64    | 9.0072E+15         | may have lost digits
            , | Int64    | 9007199254740992.0 | may have lost digits
            , | Boolean  | maybe              | neither true nor false
            , | Guid     | 123                | hexadecimal
            , | Binary   | a-b                | Base64
            , | DateTime | 13/02/24           | century
            , | DateTime | 2027-02-30         | no such date
            , | DateTime | 45123.5            | not a date
            , | DateTime | 2027-01-02 03:04 EST | not a date
            , | DateTime | 2027-01-02T03:04:05.12345678Z | finer than
            """)
    void rejectsInvalidOrLossyValues(String separator, String type, String cell, String cause) {
        assertThatThrownBy(() -> readCsvValue(separator, type, cell, InputFileFixtures.DEFAULTS))
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("in.csv, line 2, column 3", cell, cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ; | Double   | 1.234      | SET_DECIMAL_MARK
            , | Double   | 1,234      | SET_DECIMAL_MARK
            ; | Int32    | 1.000      | SET_DECIMAL_MARK
            , | Int32    | 12.000     | SET_DECIMAL_MARK
            , | DateTime | 01/02/2024 | SET_DATE_ORDER
            """)
    void anAmbiguousValueFailsWithAHintForItsOption(
            String separator, String type, String cell, ErrorHint expectedHint) {
        assertThatThrownBy(() -> readCsvValue(separator, type, cell, InputFileFixtures.DEFAULTS))
                .hasMessageContainingAll("in.csv, line 2, column 3", cell)
                .satisfies(failure -> assertThat(ErrorHint.of(failure)).contains(expectedHint));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DateTime | 2027-01-02
            DateTime | 13.01.2027 15:04
            Int64    | 1,234,567
            Double   | 1,234.5
            Boolean  | yes
            Guid     | {0A1B2C3D00004000800000000000ABCD}
            """)
    void csvAndJsonFollowTheSameRules(String type, String text) throws IOException {
        assertThat(readJsonValue(type, "'" + text + "'", InputFileFixtures.DEFAULTS))
                .isEqualTo(readCsvValue(",", type, text, InputFileFixtures.DEFAULTS));
    }

    @Test
    void theDecimalMarkDoesNotChangeWhatIsValidInJson() throws IOException {
        InputFileOptions commaOptions =
                new InputFileOptions("PartitionKey", "RowKey", DateOrder.UNKNOWN, DecimalMark.COMMA);
        assertThat(readJsonValue("Double", "1.234", commaOptions)).isEqualTo(Value.ofDouble(1.234));
        assertThat(readJsonValue("Double", "'1.234'", commaOptions)).isEqualTo(Value.ofDouble(1.234));
        assertThat(readJsonValue("Int32", "1.000", commaOptions)).isEqualTo(Value.ofInt32(1));
    }

    @Test
    void optionsResolveAmbiguousValues() throws IOException {
        InputFileOptions germanOptions =
                new InputFileOptions("PartitionKey", "RowKey", DateOrder.DMY, DecimalMark.COMMA);
        InputFileOptions americanOptions =
                new InputFileOptions("PartitionKey", "RowKey", DateOrder.MDY, DecimalMark.POINT);
        assertThat(readCsvValue(",", "Double", "1.234", germanOptions)).isEqualTo(Value.ofDouble(1234));
        assertThat(readCsvValue(";", "Double", "1.234", americanOptions)).isEqualTo(Value.ofDouble(1.234));
        assertThat(readCsvValue(",", "DateTime", "01/02/2024", germanOptions).text())
                .startsWith("2024-02-01");
        assertThat(readCsvValue(",", "DateTime", "01/02/2024", americanOptions).text())
                .startsWith("2024-01-02");
        assertThatThrownBy(() -> readCsvValue(",", "DateTime", "13/02/2024", americanOptions))
                .hasMessageContaining("no such date");
    }

    private static Value readCsvValue(String separator, String type, String cell, InputFileOptions options)
            throws IOException {
        String fileText =
                String.join(separator, "PartitionKey", "RowKey", "V", "V@type\np", "r", '"' + cell + '"', type);
        return readFirstValue(fileText, options);
    }

    private static Value readFirstValue(String fileText, InputFileOptions options) throws IOException {
        return InputFileFixtures.collectEntities(
                        InputFileFixtures.readRows(fileText.getBytes(UTF_8), "in.csv", options))
                .get(0)
                .properties()
                .get("V");
    }

    private static Value readJsonValue(String type, String json, InputFileOptions options) throws IOException {
        String entityJson = "{'PartitionKey':'p','RowKey':'r','V@odata.type':'" + type + "','V':" + json + "}";
        return readFirstValue(entityJson.replace('\'', '"'), options);
    }
}
