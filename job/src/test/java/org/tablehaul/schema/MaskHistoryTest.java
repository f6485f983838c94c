package org.tablehaul.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MaskHistoryTest {
    private static final List<String> PROPERTIES =
            List.of("RowKey", "Timestamp", "Email", "Total", "rowkey", "timestamp");

    private static ColumnRules parseEntries(String entries) {
        return Schemas.parseRules("{'*':{" + entries + "}}").columns();
    }

    @Test
    void aMisspelledNameInTheHistoryCanBeCorrected() {
        MaskHistory history = new MaskHistory(List.of("Emial"), List.of());
        ColumnRules correctedRules = parseEntries("'Email':{'hash':true}");

        assertThat(history.findUnmaskedProperties(correctedRules, PROPERTIES)).isEmpty();
        assertThat(history.findNewlyMaskedProperties(correctedRules, PROPERTIES))
                .containsExactly("Email");
    }

    @Test
    void aGlobStoredAsANameHasMaskedNothing() {
        MaskHistory history = new MaskHistory(List.of("Em*"), List.of());

        assertThat(history.findNewlyMaskedProperties(parseEntries("'Em*':{'hash':true}"), PROPERTIES))
                .containsExactly("Email");
    }

    @Test
    void unchangedRulesRevealNothingAndMaskNothingNew() {
        ColumnRules rules = parseEntries("'rowkey':{'drop':true},'timestamp':{'drop':true},'Em*':{'hash':true}");
        MaskHistory history = new MaskHistory(List.of(), List.of()).add(rules);

        assertThat(history.findUnmaskedProperties(rules, PROPERTIES)).isEmpty();
        assertThat(history.findNewlyMaskedProperties(rules, PROPERTIES)).isEmpty();
        assertThat(history.add(rules)).isEqualTo(history);
        assertThat(history.add(ColumnRules.EMPTY)).isEqualTo(history);
    }
}
