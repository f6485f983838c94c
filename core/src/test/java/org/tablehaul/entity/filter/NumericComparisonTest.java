package org.tablehaul.entity.filter;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.client.Query;
import org.tablehaul.client.account.ConnectionString;
import org.tablehaul.client.http.TableAccount;
import org.tablehaul.entity.EdmType;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.SimulatedService;

class NumericComparisonTest {
    /** Each row lists the operators that evaluate to true for the stored {@code value} and the {@code literal}. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DOUBLE | 25.5                   | 10                    | ne gt ge
            DOUBLE | 10.0                   | 10L                   | eq ge le
            DOUBLE | -0.0                   | 0                     | eq ge le
            DOUBLE | -0.5                   | 0                     | ne lt le
            DOUBLE | 4.9E-324               | 0L                    | ne gt ge
            INT32  | 10                     | 10L                   | eq ge le
            INT32  | 10                     | 10.5                  | ne lt le
            INT32  | -10                    | -10.5                 | ne gt ge
            INT32  | 0                      | -0.0                  | eq ge le
            INT64  | 4294967306             | 10                    | ne gt ge
            INT64  | 9007199254740993       | 9007199254740992.0    | ne gt ge
            INT64  | 9007199254740992       | 9007199254740992.0    | eq ge le
            INT64  | 9007199254740993       | 9007199254740992L     | ne gt ge
            DOUBLE | 9007199254740992       | 9007199254740993L     | ne lt le
            INT64  | 9223372036854775807    | 9223372036854775808.0 | ne lt le
            DOUBLE | 9223372036854775808    | 9223372036854775807L  | ne gt ge
            INT64  | -9223372036854775808   | -9223372036854775808.0 | eq ge le
            INT64  | -9223372036854775808   | -1e19                 | ne gt ge
            DOUBLE | Infinity               | 9223372036854775807L  | ne gt ge
            DOUBLE | -Infinity              | -9223372036854775808L | ne lt le
            DOUBLE | NaN                    | 0                     | ne
            DOUBLE | NaN                    | 0L                    | ne
            DOUBLE | NaN                    | 0.0                   | ne
            STRING | 10                     | 10                    | ''
            BOOLEAN | true                  | 1                     | ''
            DATE_TIME | 1970-01-01T00:00:00Z | 0L                   | ''
            """)
    void numbersCompareByExactValueLocallyAndInTheSimulatedService(
            EdmType type, String value, String literal, String expectedOperators) {
        Entity entity = new Entity(new EntityKey("p", "r"), Map.of("N", Value.parse(type, value)));
        try (SimulatedService service = SimulatedService.start();
                TableAccount account = new TableAccount(
                        ConnectionString.parse(service.getConnectionString(), "the test"),
                        Map.of(),
                        Duration.ofMinutes(1),
                        Clock.systemUTC())) {
            service.getOrCreateTable("Numbers").put(entity);

            assertThat(findMatchingOperators(
                            literal,
                            filter -> Filter.parse(filter)
                                    .findMatchingRows(EntityBlock.of(List.of(entity)))
                                    .get(0)))
                    .isEqualTo(expectedOperators);
            assertThat(findMatchingOperators(
                            literal,
                            filter -> !account.createPageSource()
                                    .fetchPage(
                                            new Query("Numbers", filter, List.of(), 1),
                                            Optional.empty(),
                                            byteCount -> true)
                                    .entities()
                                    .isEmpty()))
                    .isEqualTo(expectedOperators);
        }
    }

    private static String findMatchingOperators(String literal, Predicate<String> filterMatches) {
        return Stream.of("eq", "ne", "gt", "ge", "lt", "le")
                .filter(operator -> filterMatches.test("N " + operator + " " + literal))
                .collect(Collectors.joining(" "));
    }
}
