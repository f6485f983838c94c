package org.tablehaul.e2e.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.testing.Cli;

/** The {@code Table} column of a {@code --keys} or {@code --skip-keys} file limits each row to one table. */
class KeyListScopeTest extends CommandTest {
    private static final Entity LISTED_ENTITY = Entity.of("acme", "23");
    private static final Entity UNLISTED_ENTITY = Entity.of("acme", "24");

    @BeforeEach
    void exportAndDropTables() {
        service.getOrCreateTable("Users").put(LISTED_ENTITY, UNLISTED_ENTITY);
        service.getOrCreateTable("Invoices").put(LISTED_ENTITY, UNLISTED_ENTITY);
        cli.run("export", "--all", "--to", backupRoot).assertExitCode(0);
        service.getTableNames().forEach(service::dropTable);
        cli.setVariable("TABLEHAUL_REJECTS", home.toString());
    }

    private Path writeKeyList(String content) throws IOException {
        return Files.writeString(home.resolve("keys.csv"), content);
    }

    private static List<Long> getSkippedCounts(Cli.Result result) {
        return result.assertExitCode(0).parseJson().findValues("skipped").stream()
                .map(JsonNode::asLong)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Table", "table", "TABLE", "TableName", "table_name"})
    void aSkippedKeyIsSkippedOnlyInItsTable(String column) throws IOException {
        List<Object> options =
                List.of("--json", "--skip-keys", writeKeyList(column + ",PartitionKey,RowKey\nusers,acme,23\n"));

        assertThat(getSkippedCounts(cli.run("import", backupRoot, "--dry-run", options)))
                .containsExactly(0L, 1L);
        assertThat(getSkippedCounts(cli.run("import", backupRoot, "--sync", options)))
                .containsExactly(0L, 1L);
        assertThat(getSkippedCounts(cli.run("import", backupRoot, options))).containsExactly(0L, 1L);

        assertThat(service.getOrCreateTable("Invoices").listEntities()).containsExactly(LISTED_ENTITY, UNLISTED_ENTITY);
        assertThat(service.getOrCreateTable("Users").listEntities()).containsExactly(UNLISTED_ENTITY);
        assertThat(getSkippedCounts(cli.run("verify", backupRoot, "--live", options)))
                .containsExactly(0L, 1L);
        service.getOrCreateTable("Invoices").delete(LISTED_ENTITY.key());
        cli.run("verify", backupRoot, "--live", options).assertExitCode(3);
    }

    @Test
    void aSelectedKeyIsImportedOnlyFromItsTable() throws IOException {
        Path keysFile = writeKeyList("Table,PartitionKey,RowKey\nUsers,acme,23\nInvoices,acme,24\n");

        assertThat(cli.run("import", backupRoot, "--keys", keysFile)
                        .assertExitCode(0)
                        .err())
                .doesNotContain("warning");

        assertThat(service.getOrCreateTable("Users").listEntities()).containsExactly(LISTED_ENTITY);
        assertThat(service.getOrCreateTable("Invoices").listEntities()).containsExactly(UNLISTED_ENTITY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PartitionKey,RowKey\nacme,23\n", "Table,PartitionKey,RowKey\nUsers,acme,24\n,acme,23\n"})
    void aKeyWithoutATableIsRejectedForSeveralTables(String content) throws IOException {
        Path keysFile = writeKeyList(content);

        assertThat(cli.run("import", backupRoot, "--skip-keys", keysFile)
                        .assertExitCode(2)
                        .err())
                .contains("keys.csv", "Table");
        cli.run("import", backupRoot, "--keys", keysFile).assertExitCode(2);
        cli.run("verify", backupRoot, "--live", "--skip-keys", keysFile).assertExitCode(2);
        assertThat(service.getTableNames()).isEmpty();

        cli.run("import", backupRoot, "Invoices", "--skip-keys", keysFile).assertExitCode(0);
        assertThat(service.getOrCreateTable("Invoices").listEntities()).containsExactly(UNLISTED_ENTITY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Users", "Renamed"})
    void aRenamedTargetMatchesTheRowsOfEitherName(String listedTable) throws IOException {
        Path keysFile = writeKeyList("Table,PartitionKey,RowKey\n" + listedTable + ",acme,23\nInvoices,acme,24\n");
        List<Object> options = List.of(backupRoot.resolve("Users"), "--table", "Renamed", "--skip-keys", keysFile);

        cli.run("import", options).assertExitCode(0);

        assertThat(service.getOrCreateTable("Renamed").listEntities()).containsExactly(UNLISTED_ENTITY);
        cli.run("verify", options, "--live").assertExitCode(0);
    }

    @Test
    void anInputFileMatchesRowsByItsFileName() throws IOException {
        Path file = Files.writeString(home.resolve("Users.csv"), "PartitionKey,RowKey\nacme,23\nacme,24\n");
        Path keysFile = writeKeyList("Table,PartitionKey,RowKey\nUsers,acme,23\nInvoices,acme,24\n");

        cli.run("import", file, "--table", "Renamed", "--skip-keys", keysFile).assertExitCode(0);

        assertThat(service.getOrCreateTable("Renamed").listEntities()).containsExactly(UNLISTED_ENTITY);
    }

    @Test
    void aKeysFileForOtherTablesOnlyIsRejected() throws IOException {
        Path keysFile = writeKeyList("Table,PartitionKey,RowKey\nUser,acme,23\n");

        assertThat(cli.run("import", backupRoot, "--keys", keysFile)
                        .assertExitCode(2)
                        .err())
                .contains("only of the tables User");
    }

    @Test
    void theTableColumnTakesPrecedenceOverTableName() throws IOException {
        Path keysFile = writeKeyList("Table,TableName,PartitionKey,RowKey\nUsers,Invoices,acme,23\n");

        assertThat(getSkippedCounts(cli.run("import", backupRoot, "--json", "--skip-keys", keysFile)))
                .containsExactly(0L, 1L);
    }

    @Test
    void selectedKeysOfAnUnselectedTableCauseAWarning() throws IOException {
        Path keysFile = writeKeyList("Table,PartitionKey,RowKey\nUsers,acme,23\nUsres,acme,24\n");

        assertThat(cli.run("import", backupRoot, "Users", "--keys", keysFile, "--quiet")
                        .assertExitCode(0)
                        .err())
                .contains("warning", "Usres");
    }

    @Test
    void skippedKeysOfAMisspelledTableAreRejected() throws IOException {
        Path keysFile = writeKeyList("Table,PartitionKey,RowKey\nUsers,acme,23\nUsres,acme,24\n");

        assertThat(cli.run("import", backupRoot, "--skip-keys", keysFile)
                        .assertExitCode(2)
                        .err())
                .contains("Usres", "Did you mean Users?");
        cli.run("verify", backupRoot, "--live", "--skip-keys", keysFile).assertExitCode(2);
        assertThat(service.getTableNames()).isEmpty();
    }

    @Test
    void aSimilarTableNameInTheSameBackupIsNotAMisspelling() throws IOException {
        service.getOrCreateTable("User").put(LISTED_ENTITY);
        cli.run("export", "User", "--to", backupRoot).assertExitCode(0);
        Path keysFile = writeKeyList("Table,PartitionKey,RowKey\nUser,acme,23\nUsers2,acme,23\n");

        cli.run("import", backupRoot, "Users", "--skip-keys", keysFile).assertExitCode(0);
        assertThat(cli.run("verify", backupRoot.resolve("Users"), "--live", "--skip-keys", keysFile)
                        .assertExitCode(0)
                        .err())
                .contains("lists no key of the tables that this command covers")
                .doesNotContain("0 keys");
    }

    @Test
    void anUnmatchedSkippedKeyGetsAWarningUnlessAFilterNarrowsTheRead() throws IOException {
        Path keysFile = writeKeyList("Table,PartitionKey,RowKey\nUsers,acme,23\nUsers,acme,024\n");
        List<Object> command = List.of("import", backupRoot, "--skip-keys", keysFile, "--quiet");

        assertThat(cli.run(command).assertExitCode(0).err())
                .contains("warning", "matched 1 of the 2 keys", "024", "Users");
        assertThat(cli.run(command, "--filter", "RowKey eq '24'")
                        .assertExitCode(0)
                        .err())
                .doesNotContain("--skip-keys");
    }
}
