package org.tablehaul.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.tablehaul.base.Failure;

class TempDatabaseTest {
    private static final String CREATE_TABLE = "CREATE TABLE data (body BLOB)";

    @Test
    void databasesDoNotShareRows() throws SQLException {
        try (TempDatabase firstDatabase = new TempDatabase("the rows", CREATE_TABLE);
                TempDatabase secondDatabase = new TempDatabase("the rows", CREATE_TABLE)) {
            firstDatabase.execute("INSERT INTO data VALUES (x'01')");

            assertThat(countRows(firstDatabase)).isEqualTo(1);
            assertThat(countRows(secondDatabase)).isZero();
        }
    }

    @Test
    void aFullDatabaseIsATemporaryFailureThatNamesTheContentAndTmpdir() {
        try (TempDatabase database = new TempDatabase("the rows", CREATE_TABLE)) {
            database.execute("PRAGMA max_page_count = 4");

            assertThatExceptionOfType(Failure.class)
                    .isThrownBy(() -> database.execute("INSERT INTO data VALUES (zeroblob(1000000))"))
                    .withMessageContainingAll("cannot store the rows", "TMPDIR", "SQLITE_FULL")
                    .matches(failure -> failure.kind() == Failure.Kind.TEMPORARY);
        }
    }

    private static int countRows(TempDatabase database) throws SQLException {
        try (ResultSet result =
                database.prepareStatement("SELECT COUNT(*) FROM data").executeQuery()) {
            result.next();
            return result.getInt(1);
        }
    }
}
