package org.tablehaul.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class NameSuggesterTest {
    @Test
    void suggestsTheNearestNamesFirstInAnyLetterCase() {
        List<String> candidates = List.of("OldOrdersArchive", "Users", "Borders", "Orders");
        assertThat(NameSuggester.suggestNames("ORDER", candidates, 5))
                .containsExactly("Orders", "Borders", "OldOrdersArchive");
        assertThat(NameSuggester.suggestNames("ORDER", candidates, 1)).containsExactly("Orders");
    }

    @Test
    void suggestsNothingForAnUnrelatedName() {
        assertThat(NameSuggester.suggestNames("Invoices", List.of("Orders", "Users"), 5))
                .isEmpty();
    }
}
