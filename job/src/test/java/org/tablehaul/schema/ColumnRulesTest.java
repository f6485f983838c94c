package org.tablehaul.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tablehaul.schema.Schemas.parseRules;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.entity.EdmType;
import org.tablehaul.input.InputFileOptions;
import org.tablehaul.util.Json;

class ColumnRulesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {'*':{'*':{'drop':true},'total':{}}}                         | Total         | clear
            {'*':{'*':{'drop':true},'total':{}}}                         | Email         | drop
            {'*':{'*':{'drop':true}}}                                    | RowKey        | clear
            {'*':{'T*':{'drop':true}}}                                   | Timestamp     | clear
            {'*':{'*':{'hash':true}}}                                    | RowKey        | hash
            {'*':{'*':{'hash':true},'RowKey':{}}}                        | RowKey        | clear
            {'*':{'*':{'hash':true}}}                                    | Timestamp     | clear
            {'*':{'E*':{'drop':true},'Email*':{'hash':true}}}            | Email2        | hash
            {'*':{'Customer*':{},'*Email':{'hash':true}}}                | CustomerEmail | hash
            {'*':{'Phone':{'drop':true},'phone':{}}}                     | phone         | drop
            {'*':{'Em*':{'hash':true}},'Orders':{'Email':{}}}            | Email         | hash
            {'*':{'*':{'drop':true}},'Ord*':{'Total':{}}}                | Total         | clear
            {'*':{'Total':{}},'Orders':{'*':{'drop':true}}}              | Total         | drop
            {'*':{'Mail':{'name':'Email'},'Em*':{'hash':true}}}          | Mail          | hash
            {'*':{'Total':{'name':'Sum'},'*':{'hash':true}}}             | Total         | clear
            """)
    void resolvesTheMaskOfAColumn(String json, String column, String expectedMask) {
        ColumnMapping mapping = parseRules(json).columns().resolveMapping(column);

        assertThat(mapping.drop() ? "drop" : mapping.hash() ? "hash" : "clear").isEqualTo(expectedMask);
    }

    @Test
    void theMostSpecificSectionAndTheExactSpellingGiveTheType() {
        ColumnRules rules = parseRules("{'*':{'A':{'type':'Guid'},'B':{'type':'Guid'}},'O*':{'A':{'type':'Int32'}},"
                        + "'Ord*':{'A':{'type':'Int64'},'a':{'type':'Double'}}}")
                .columns();

        assertThat(List.of("A", "a", "b"))
                .map(column -> rules.resolveMapping(column).type())
                .containsExactly(EdmType.INT64, EdmType.DOUBLE, EdmType.GUID);
    }

    @Test
    void aHashIsFoundEvenIfAnotherSectionDropsTheSameGlob() {
        assertThat(parseRules("{'*':{'*':{'drop':true}},'Orders':{'*':{'hash':true}}}")
                        .columns()
                        .findHashEntry())
                .contains("*");
    }

    /** Stored job IDs and Delta table properties depend on this JSON. */
    @Test
    void rulesWithoutGlobsAreSerializedAsOneMap() {
        TableRules rules = parseRules("{'*':{'B':{'drop':true}},'Orders':{'A':{'name':'C'}},'Users':{}}");

        assertThat(Json.write(rules))
                .isEqualTo(Json.write(new TreeMap<>(Map.of(
                        "A", new ColumnMapping(null, "C", false, false),
                        "B", new ColumnMapping(null, null, true, false)))));
        assertThat(Json.write(InputFileOptions.DEFAULTS)).doesNotContain("shapes");
    }
}
