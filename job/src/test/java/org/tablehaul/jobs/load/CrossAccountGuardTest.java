package org.tablehaul.jobs.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class CrossAccountGuardTest {
    private final CrossAccountGuard guard = new CrossAccountGuard(List.of("EU"));

    @Test
    void theTargetAccountAndAllowedAccountsNeedNoConfirmationInAnyLetterCase() {
        assertThat(guard.findUnconfirmedAccount(List.of("eu", "US"), "us")).isEmpty();
        assertThat(guard.findUnconfirmedAccount(List.of("eu", "asia"), "us")).contains("asia");
    }

    @Test
    void anUnconfirmedAccountIsRejectedOnlyForANonEmptyTarget() {
        guard.checkSourceAccounts(List.of("asia"), "us", () -> true);

        assertThatThrownBy(() -> guard.checkSourceAccounts(List.of("asia"), "us", () -> false))
                .hasMessageContainingAll("of account asia", "in account us");
    }
}
