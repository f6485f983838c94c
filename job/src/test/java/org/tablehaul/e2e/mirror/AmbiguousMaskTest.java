package org.tablehaul.e2e.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.e2e.AbstractMirrorTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.testing.Cli;

/** A schema with an ambiguous masking rule is rejected or causes a warning. */
class AmbiguousMaskTest extends AbstractMirrorTest {
    private List<Object> importCommand = List.of();

    @BeforeEach
    void createInputs() throws IOException {
        service.getOrCreateTable("Orders")
                .put(Entity.of("p", "1").with("Email", "secret").with("Ip", "a"));
        Path file = Files.writeString(home.resolve("Orders.csv"), "PartitionKey,RowKey,Email,Ip\np,1,secret,a\n");
        importCommand = List.of("import", file);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {'Orders':{'*mail*':{'drop':true},'Email':{'type':'String'}}}         | "*mail*"
            {'Orders':{'Em*':{'drop':true},'Email':{'name':'Contact'}}}           | "Em*"
            {'Ordres':{'Email':{'drop':true}},'Orders':{'Ip':{'type':'String'}}}  | "Ordres"
            {'Orders':{'Emial':{'drop':true}}}                                    | Emial
            """)
    void everyCommandRejectsTheSchemaBeforeAnyWrite(String json, String expectedName) throws IOException {
        assertThat(exportToDelta(writeSchema(json)).assertExitCode(2).err())
                .contains(expectedName, "Email", "\"drop\": false")
                .doesNotContain("\"hash\"");
        assertThat(readDeltaContent()).isEmpty();
        assertThat(cli.run("cat", "Orders", writeSchema(json)).assertExitCode(2).out())
                .isEmpty();
        service.dropTable("Orders");
        cli.run(importCommand, writeSchema(json)).assertExitCode(2);
        assertThat(service.getTableNames()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'Orders':{'*mail*':{'hash':true},'Email*':{'type':'String'}}}",
                "{'Orders':{'*':{'hash':true},'Email':{'type':'String'}}}",
                "{'*':{'*':{'hash':true}},'Orders':{'Email':{'name':'Contact'}}}"
            })
    void anOverriddenHashIsRejectedWithBothHints(String json) throws IOException {
        assertThat(cli.run("cat", "Orders", writeSchema(json)).assertExitCode(2).err())
                .contains("\"hash\": true", "\"hash\": false");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {'Orders':{'Em*':{'hash':true},'Email':{'type':'String','hash':true}}}  | false
            {'Orders':{'Em*':{'hash':true},'Email':{'name':'Email2'}}}              | false
            {'Orders':{'Em*':{'hash':true},'Email':{'type':'String','hash':false}}} | true
            {'Orders':{'Em*':{'hash':true},'Email':{}}}                             | true
            {'Orders':{'E*':{'hash':true},'Em*':{},'Email':{'type':'String'}}}      | true
            {'Orders':{'*':{'drop':true},'Email':{'type':'String'}}}                | true
            {'Orders':{'T*':{'drop':true},'Timestamp':{'name':'Written'}}}          | true
            {'Ordres':{'Email':{'drop':true}},'Orders':{'Email':{}}}                | true
            {'Orders2':{'Email':{'drop':true}},'Orders':{}}                         | true
            """)
    void anExplicitSchemaIsAccepted(String json, boolean isClearTextExpected) throws IOException {
        String output =
                cli.run("cat", "Orders", writeSchema(json)).assertExitCode(0).out();

        assertThat(output.contains("secret")).isEqualTo(isClearTextExpected);
    }

    @Test
    void anUnmatchedMaskInTheTablesSectionGetsAWarning() throws IOException {
        List<Object> options = List.of(
                "--quiet",
                writeSchema("{'Orders':{'IpAddress':{'drop':true},'Email':{'drop':true}},'*':{'Fax':{'drop':true}}}"));

        Cli.Result exportResult = exportToDelta(options);
        Cli.Result catResult = cli.run("cat", "Orders", options);
        service.dropTable("Orders");
        for (Cli.Result result : List.of(
                exportResult,
                catResult,
                cli.run(importCommand, options, "--dry-run"),
                cli.run(importCommand, options))) {
            assertThat(result.assertExitCode(0).err())
                    .contains("warning", "IpAddress")
                    .doesNotContain("Fax", "Email");
        }
    }

    @Test
    void aRenameCollisionIsNotReportedAsATypeMismatch() throws IOException {
        assertThat(cli.run("cat", "Orders", writeSchema("{'Orders':{'Ip':{'name':'Email'}}}"))
                        .assertExitCode(0)
                        .err())
                .contains("same column name", "Email (1)")
                .doesNotContain("type");
    }
}
