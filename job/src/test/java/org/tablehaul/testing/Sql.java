package org.tablehaul.testing;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs SQL directly against a job repository. */
public final class Sql {
    private Sql() {}

    /** Returns the first column of each result row, or an empty list for an update. */
    public static List<String> execute(Path repository, String sql) {
        return execute("jdbc:sqlite:" + repository.resolve("jobs.sqlite") + "?busy_timeout=30000", sql);
    }

    static List<String> execute(String url, String sql) {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            List<String> values = new ArrayList<>();
            if (statement.execute(sql)) {
                try (ResultSet rows = statement.getResultSet()) {
                    while (rows.next()) {
                        values.add(rows.getString(1));
                    }
                }
            }
            return values;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Subtracts {@code offset} from the start, update and checkpoint times of every task. */
    public static void backdateTasks(Path repository, Duration offset) {
        execute(
                repository,
                "UPDATE TABLEHAUL_TASK SET STARTED = STARTED - %1$d, UPDATED = UPDATED - %1$d, CHECKPOINTED = MAX(0, CHECKPOINTED - %1$d)"
                        .formatted(offset.toMillis()));
    }
}
