package org.tablehaul.e2e.compatibility;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.tablehaul.testing.Sql;

/** Resumes the runs in a SQLite job repository that release 0.2.0 wrote. */
class Version2SqliteTest extends AbstractVersion2RunsTest {
    private static final String HISTORY = """
            20270109T133657Z import Readings crashed 1200
            20270109T133645Z copy CopySynced crashed 2
            20270109T133638Z import ImportSynced crashed 2
            20270109T133627Z export Mirrored crashed 14
            20270109T133617Z export Mirrored done 6
            20270109T133604Z export ByPartitionKey crashed 120
            20270109T133551Z export ByTimestamp crashed 120
            nightly-2 export Payments crashed 120
            nightly-1 export Payments done 200
            20270109T133426Z export Parcels crashed 200
            20270109T133357Z purge Logs crashed 120
            archive export Logs done 200
            20270109T133326Z export Types done 10
            20270109T133326Z export Visits crashed 120
            20270109T133316Z export Orders crashed 120
            20270109T133306Z export Invoices crashed 120
            20270109T133257Z copy Copied crashed 120
            20270109T133248Z import Restored crashed 120
            synced copy Spare2 done 10
            spare copy Spare done 10
            20270109T133228Z export Missing failed 0
            20270109T133217Z export Orders done 200
            20270109T133209Z export ByPartitionKey done 50
            20270109T133158Z export ByTimestamp done 56
            """;

    private Path repositoryDirectory;

    Version2SqliteTest() {
        super(VersionSamples.VERSION_2_SQLITE, HISTORY);
    }

    @BeforeEach
    void installRepository() throws IOException {
        repositoryDirectory = samples.installSqliteRepository(cli);
    }

    @Override
    void executeSql(String sql) {
        Sql.execute(repositoryDirectory, sql);
    }

    @Override
    String getImportedPartitionPattern() {
        return "p1[0-57]";
    }

    @Override
    String getKilledTimestampFilter() {
        return "Timestamp ge datetime'2027-01-09T09:05:07.013Z' and Timestamp lt datetime'2027-01-09T13:30:53.739Z'";
    }
}
