package org.tablehaul.util;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
    @ParameterizedTest
    @CsvSource({
        "Orders, ORDERS, true",
        "Order, Orders, false",
        "order*, Order, true",
        "*log*, AppLOGS, true",
        "Log??, Log01, true",
        "Log?, Log, false",
        "L*?1, Log01, true",
        "*?, '', false",
        "**, '', true",
        "?, İ, true",
        "ΟΔΟΣ, οδος, true",
        "[A]*, Ab, false",
        "[A].{b}, [a].{B}, true"
    })
    void matchesOnlyStarAndQuestionMarkAsWildcardsInAnyLetterCase(String pattern, String name, boolean expected) {
        assertThat(new Glob(pattern).matches(name)).isEqualTo(expected);
    }

    @Test
    @Timeout(10)
    void rejectsANameWithoutExponentialBacktracking() {
        assertThat(new Glob("*a".repeat(100) + "*b*").matches("a".repeat(250))).isFalse();
    }
}
