package org.tablehaul.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.entity.EntityKey;

class UserFilterTest {
    @Test
    void isParenthesizedAndCombinedWithBoundsThatAreEscapedOnce() {
        KeyRange range = new KeyRange(Keys.getSuccessor(new EntityKey("d'Arc", "")), new EntityKey("d'Arc", "50% +&"));

        assertThat(new UserFilter("A eq 1 or B eq 2").buildRangeFilter(range))
                .isEqualTo("PartitionKey eq 'd''Arc' and RowKey gt '' and RowKey lt '50% +&' and (A eq 1 or B eq 2)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "PartitionKey ge 'a or b'", "(PartitionKey eq 'a''') and ((RowKey lt ')'))"})
    void keyBoundsHaveNoResidualPredicate(String text) {
        assertThat(new UserFilter(text).hasResidualPredicate()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "RowKey eq 'a'",
                "PartitionKey ne 'a'",
                "not (PartitionKey eq 'a')",
                "PartitionKey eq 'a' and A eq 1 or B eq 2",
                "(PartitionKey eq 'a') or (PartitionKey eq 'b')"
            })
    void residualPredicatesAreOmittedFromProbes(String text) {
        UserFilter filter = new UserFilter(text);

        assertThat(filter.hasResidualPredicate()).isTrue();
        assertThat(filter.buildKeyFilter(KeyRange.ALL)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"A eq 1) or (B eq 2", "A eq 'open", "(A eq 1"})
    void unbalancedQuotesOrParenthesesAreRejected(String text) {
        assertThatThrownBy(() -> new UserFilter(text)).hasMessageMatching("the filter has (a quote|parentheses).*");
    }
}
