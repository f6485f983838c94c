package org.tablehaul.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.event.EventRecordingLogger;
import org.slf4j.event.Level;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.SubstituteLogger;
import org.tablehaul.util.RetryListener.Retry;

class RetryLogTest {
    private final Queue<SubstituteLoggingEvent> events = new ArrayDeque<>();
    private final AtomicLong nanoClock = new AtomicLong(-5);
    private final RetryLog log = new RetryLog(
            new EventRecordingLogger(new SubstituteLogger("test", events, false), events), "shop", nanoClock::get);

    private static Retry createRetry(boolean isThrottled, String errorMessage) {
        return new Retry("reading table Orders", 3, Duration.ofMillis(400), isThrottled, errorMessage);
    }

    private List<String> getMessages(Level level) {
        return events.stream()
                .filter(event -> event.getLevel() == level)
                .map(event -> MessageFormatter.basicArrayFormat(event.getMessage(), event.getArgumentArray()))
                .toList();
    }

    @Test
    void fiveMinutesOfThrottlingLogTenWarningsWithRunningTotals() {
        for (int index = 0; index < 3000; index++) {
            log.logRetry(createRetry(true, "503 ServerBusy"));
            log.logRecovery("reading table Orders", 4);
            nanoClock.addAndGet(Duration.ofMillis(100).toNanos());
        }

        assertThat(getMessages(Level.WARN))
                .hasSize(10)
                .last()
                .isEqualTo("Account shop: attempt 3 at reading table Orders was throttled, retrying in 400 ms"
                        + " (retries: 2701, throttled: 2701): 503 ServerBusy");
        assertThat(getMessages(Level.INFO)).hasSize(10);
        assertThat(getMessages(Level.DEBUG)).hasSize(2990);
    }

    @Test
    void theSummaryIsLoggedOnceAndOnlyAfterARetry() {
        log.logSummary("Orders");
        log.logRetry(createRetry(true, "503"));
        log.logRetry(createRetry(false, "500"));
        log.logSummary("Orders");
        log.logSummary("Orders");

        assertThat(getMessages(Level.INFO))
                .containsExactly("Account shop: closed table Orders (retries: 2, throttled: 1)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET /Orders?sv=2019&sig=c2VjcmV0%2B failed",
                "upstream=%2FOrders%3Fsig%3Dc2VjcmV0",
                "AccountKey=c2VjcmV0==",
                "Authorization: SharedKeyLite shop:c2VjcmV0=",
                "Authorization: Bearer eyJhbGciOiJub25lIn0.c2VjcmV0",
                "proxy http://user:c2VjcmV0@proxy.invalid"
            })
    void credentialsInAnErrorMessageAreRedacted(String errorMessage) {
        log.logRetry(createRetry(false, errorMessage));

        assertThat(getMessages(Level.WARN))
                .singleElement()
                .asString()
                .contains("...")
                .doesNotContain("c2VjcmV0");
    }

    @Test
    void controlCharactersCannotSplitALogLine() {
        log.logRetry(createRetry(false, "first\r\nsecond"));

        assertThat(getMessages(Level.WARN)).singleElement().asString().endsWith("first  second");
    }
}
