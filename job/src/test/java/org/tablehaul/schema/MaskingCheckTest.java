package org.tablehaul.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.tablehaul.schema.Schemas.parseRules;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.base.Failure;

class MaskingCheckTest {
    private static void checkColumns(String json, String columns) {
        MaskingCheck.checkColumns(parseRules(json), List.of(("PartitionKey RowKey Timestamp " + columns).split(" ")));
    }

    @ParameterizedTest
    @CsvSource({
        "Emial, Email",
        "e-mail, Email",
        "Email, EmailAddress",
        "EmailAddress, Email",
        "SNS, SSN",
        "Nmae, Name",
        "Emial*, EmailAddress",
        "*Emial, WorkEmail",
        "*_secret, Secret",
        "RowKye, RowKey",
        "timestamp, Timestamp"
    })
    void rejectsAnEntrySimilarToAColumnName(String entry, String column) {
        assertThatThrownBy(() -> checkColumns("{'*':{'" + entry + "':{'hash':true}}}", column))
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll(entry, "Did you mean " + column + "?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {'*':{'Name':{'drop':true},'SSN':{'drop':true},'Phone':{'drop':true}}} | Date Sku Zone
            {'*':{'Em*':{'drop':true}}}                                            | Item
            {'*':{'Email':{'drop':true}}}                                          | EmailVerified email
            {'*':{'Email':{'drop':true},'Emails':{}}}                              | Emails
            {'*':{'Email':{'drop':true},'Emails':{'type':'Int32','hash':false}}}   | Emails
            {'*':{'Emial':{'drop':true},'Email':{'hash':true}}}                    | Email
            {'*':{'Mail':{'name':'Email'},'Email':{'hash':true}}}                  | Mail Emails
            {'Users':{'Email':{'drop':true}},'Ord*':{}}                            | Email
            {'Users':{'Email':{'drop':true}},'*':{'Email':{'hash':true}}}          | Email
            {'Users':{'Email':{'drop':true}},'*':{}}                               | Total
            """)
    void acceptsAnUnambiguousSchema(String json, String columns) {
        assertThatNoException().isThrownBy(() -> checkColumns(json, columns));
    }

    @Test
    void isConclusiveOnceEveryMaskHasMatched() {
        MaskingCheck check =
                new MaskingCheck(parseRules("{'Orders':{'Email':{'drop':true}},'Users':{'A':{'drop':true}}}"));
        check.addColumn("Total");
        assertThat(check.isConclusive()).isFalse();

        check.addColumn("EMAIL");

        assertThat(check.isConclusive()).isTrue();
    }

    @Test
    void isNeverConclusiveForATableWithoutASection() {
        MaskingCheck check = new MaskingCheck(parseRules("{'*':{},'Users':{'Email':{'drop':true}}}"));
        check.addColumn("Total");

        assertThat(check.isConclusive()).isFalse();
        assertThatThrownBy(() -> check.addColumn("email")).hasMessageContainingAll("email", "Users", "Orders");
    }
}
