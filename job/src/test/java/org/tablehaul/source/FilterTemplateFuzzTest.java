package org.tablehaul.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.tablehaul.testing.Fuzz;

class FilterTemplateFuzzTest {
    @Test
    void anAcceptedFilterResolvesToOneThatIsWellFormed() {
        String sample =
                "(Timestamp ge {start-7d} or RowKey lt '{start+99999h}') and (Name eq 'd''Arc (' and At lt {start})";
        Fuzz.fuzzText(sample, 3000, input -> {
            String resolvedFilter = new FilterTemplate(input.getText()).resolve(Instant.parse("2027-01-02T03:04:05Z"));

            String unquotedText = resolvedFilter.replaceAll("'[^']*+'", "");
            assertThat(unquotedText).doesNotContain("'", "{");
            String parentheses = unquotedText.replaceAll("[^()]", "");
            while (parentheses.contains("()")) {
                parentheses = parentheses.replace("()", "");
            }
            assertThat(parentheses).isEmpty();
        });
    }
}
