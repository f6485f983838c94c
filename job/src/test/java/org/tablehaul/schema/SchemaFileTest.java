package org.tablehaul.schema;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.base.Failure;
import org.tablehaul.entity.EdmType;

/** The JSON samples use single quotes instead of double quotes. */
class SchemaFileTest {
    private static SchemaFile parseSchema(String json, Charset charset) throws IOException {
        return SchemaFile.read(new ByteArrayInputStream(json.replace('\'', '"').getBytes(charset)), "s.json");
    }

    @Test
    void aTablesSettingsAreAddedToThoseForEveryTable() throws IOException {
        SchemaFile schema = parseSchema(
                "{'Orders':{'Total':{'type':'edm.double'},'Phone':{'name':'Tel','drop':false}},"
                        + "'*':{'Total':{'type':'Int32','name':'Sum'},'Phone':{'drop':true},'Email':{'hash':true}}}",
                UTF_8);
        assertThat(schema.resolveRules("ORDERS").columns().getEntries())
                .isEqualTo(Map.of(
                        "Total", new ColumnMapping(EdmType.DOUBLE, "Sum", false, false),
                        "Phone", new ColumnMapping(null, "Tel", true, false),
                        "Email", new ColumnMapping(null, null, false, true)));
        assertThat(schema.resolveRules("Users").columns().getEntries())
                .containsEntry("Total", new ColumnMapping(EdmType.INT32, "Sum", false, false));
    }

    @Test
    void aFileWithAByteOrderMarkIsRead() throws IOException {
        for (SchemaFile schema : List.of(parseSchema("\uFEFF{'A':{}}\r\n", UTF_8), parseSchema("{'A':{}}", UTF_16))) {
            assertThat(List.of(schema.hasSectionFor("a"), schema.hasSectionFor("b")))
                    .containsExactly(true, false);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ~~                               | its content is not an object
            {'T':{'A':{'drop':true},}}       | it is not valid JSON, or has a name twice, at line 1
            {'T':{'A':{},'A':{}}}            | it is not valid JSON, or has a name twice
            {'T':{},'t':{}}                  | it has the table t twice
            {'Total':{'type':'Double'}}      | Total.type is not an object
            {'T':{'A':{'dorp':true}}}        | T.A.dorp is not a setting
            {'T':{'A':{'drop':'yes'}}}       | T.A.drop is neither true nor false
            {'T':{'A':{'type':'Decimal'}}}   | T.A.type is "Decimal"
            {'T':{'A':{'name':''}}}          | T.A.name is not a name
            """)
    void invalidContentIsRejected(String json, String message) {
        assertThatThrownBy(() -> parseSchema(json, UTF_8))
                .isInstanceOf(Failure.class)
                .hasMessageStartingWith("the schema s.json: " + message);
    }
}
