package org.tablehaul.util;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MisspelledTablesTest {
    @ParameterizedTest
    @CsvSource({
        "Usres, Users, true",
        "user, Users, true",
        "Userss, Users, true",
        "0rders, Orders, true",
        "Custmoer, Customers, true",
        "Lgos202701, Logs202701, true",
        "USERS, Users, false",
        "Logs202701, Logs202702, false",
        "Users2, Users, false",
        "Jobs202701, Logs202701, false",
        "OrdersOld, Orders, false",
        "'', Orders, false"
    })
    void detectsTypingErrorsOnly(String name, String table, boolean expected) {
        assertThat(MisspelledTables.isMisspelling(name, table)).isEqualTo(expected);
    }
}
