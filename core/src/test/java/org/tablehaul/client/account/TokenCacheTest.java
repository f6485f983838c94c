package org.tablehaul.client.account;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.tablehaul.base.Failure;

class TokenCacheTest {
    private Instant now = Instant.EPOCH;
    private int acquisitionCount;
    private Optional<Failure> injectedFailure = Optional.empty();
    private Executor backgroundExecutor = Runnable::run;
    private final TokenCache tokenCache =
            new TokenCache(this::acquireToken, () -> now, task -> backgroundExecutor.execute(task));

    private TokenCache.Token acquireToken() {
        acquisitionCount++;
        if (injectedFailure.isPresent()) {
            throw injectedFailure.get();
        }
        return new TokenCache.Token("token " + acquisitionCount, now.plus(Duration.ofHours(1)));
    }

    private String getTokenAtMinute(int minute) {
        now = Instant.EPOCH.plus(Duration.ofMinutes(minute));
        return tokenCache.getToken();
    }

    @Test
    void returnsTheCachedTokenDuringASingleBackgroundRefresh() {
        assertThat(getTokenAtMinute(0)).isEqualTo("token 1");
        List<Runnable> submittedTasks = new ArrayList<>();
        backgroundExecutor = submittedTasks::add;
        assertThat(getTokenAtMinute(29)).isEqualTo("token 1");
        assertThat(submittedTasks).isEmpty();
        assertThat(List.of(getTokenAtMinute(31), getTokenAtMinute(32))).containsOnly("token 1");
        assertThat(submittedTasks).hasSize(1);
        submittedTasks.get(0).run();
        assertThat(getTokenAtMinute(33)).isEqualTo("token 2");
    }

    @Test
    void anOutageFailsRequestsOnlyWhenTheTokenExpires() {
        getTokenAtMinute(0);
        injectedFailure = Optional.of(Failure.temporary("down"));
        assertThat(List.of(getTokenAtMinute(31), getTokenAtMinute(31), getTokenAtMinute(58)))
                .containsOnly("token 1");
        assertThat(acquisitionCount).isEqualTo(3);
        assertThatThrownBy(() -> getTokenAtMinute(59)).hasMessage("down");
        injectedFailure = Optional.empty();
        assertThat(getTokenAtMinute(59)).isEqualTo("token 5");
    }

    @Test
    void repeatedInvalidationOfOneTokenCausesOneRefresh() {
        String firstToken = tokenCache.getToken();
        for (int requestIndex = 0; requestIndex < 3; requestIndex++) {
            tokenCache.invalidateToken(firstToken);
            assertThat(tokenCache.getToken()).isEqualTo("token 2");
        }
    }

    @Test
    void aRejectedCredentialIsNotRetriedImmediately() {
        injectedFailure = Optional.of(Failure.permanent("no"));
        assertThatThrownBy(tokenCache::getToken).hasMessage("no");
        injectedFailure = Optional.empty();
        assertThatThrownBy(tokenCache::getToken).hasMessage("no");
        assertThat(getTokenAtMinute(1)).isEqualTo("token 2");
    }
}
