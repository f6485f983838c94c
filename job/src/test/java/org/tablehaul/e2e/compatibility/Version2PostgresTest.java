package org.tablehaul.e2e.compatibility;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.tablehaul.testing.Postgres;

/** Resumes the runs in a PostgreSQL job repository that release 0.2.0 wrote. */
@Tag("servers")
class Version2PostgresTest extends AbstractVersion2RunsTest {
    private static final String HISTORY = """
            20270109T133729Z import Readings crashed 1200
            20270109T133714Z copy CopySynced crashed 2
            20270109T133702Z import ImportSynced crashed 2
            20270109T133642Z export Mirrored crashed 14
            20270109T133635Z export Mirrored done 6
            20270109T133627Z export ByPartitionKey crashed 120
            20270109T133615Z export ByTimestamp crashed 120
            nightly-2 export Payments crashed 120
            nightly-1 export Payments done 200
            20270109T133525Z export Parcels crashed 200
            20270109T133449Z purge Logs crashed 120
            archive export Logs done 200
            20270109T133347Z export Types crashed 10
            20270109T133347Z export Visits crashed 120
            20270109T133331Z export Orders crashed 120
            20270109T133320Z export Invoices crashed 120
            20270109T133310Z copy Copied crashed 120
            20270109T133302Z import Restored crashed 120
            synced copy Spare2 done 10
            spare copy Spare done 10
            20270109T133237Z export Missing failed 0
            20270109T133226Z export Orders done 200
            20270109T133215Z export ByPartitionKey done 50
            20270109T133204Z export ByTimestamp done 56
            """;

    private String databaseUrl;

    Version2PostgresTest() {
        super(VersionSamples.VERSION_2_POSTGRES, HISTORY);
    }

    @BeforeEach
    void installRepository() {
        databaseUrl = samples.installPostgresRepository(cli, "jobs.sql.gz");
    }

    @Override
    void executeSql(String sql) {
        Postgres.query(databaseUrl, sql);
    }

    @Override
    String getImportedPartitionPattern() {
        return "p1[0-3589]";
    }

    @Override
    String getKilledTimestampFilter() {
        return "Timestamp ge datetime'2027-01-09T09:05:08.016Z' and Timestamp lt datetime'2027-01-09T13:31:20.103Z'";
    }
}
