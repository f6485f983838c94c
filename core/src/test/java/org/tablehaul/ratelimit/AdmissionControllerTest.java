package org.tablehaul.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Simulates writers in virtual time, with a latency of 25 ms per request. */
class AdmissionControllerTest {
    private static final Limits UNLIMITED = new Limits(OptionalInt.empty(), OptionalInt.empty());
    private static final Limits DEFAULT_LIMITS = new Limits(OptionalInt.of(16_000), OptionalInt.empty());

    private record Completion(double time, Writer writer, boolean isThrottled) {}

    private final PriorityQueue<Completion> completions =
            new PriorityQueue<>(Comparator.comparingDouble(Completion::time));
    private final Map<String, Integer> writtenCountByTable = new HashMap<>();
    private Predicate<RequestCost> shouldThrottle = cost -> false;
    private double now;
    private double serviceTimeSeconds;
    private double serviceBusyUntil;
    private double throttledUntil = -1;
    private int requestCount;
    private int throttledCount;

    @Test
    void singleEntityWritesReachMaxConcurrency() {
        AdmissionController controller = createController(DEFAULT_LIMITS);
        addWriters(controller, "T", 300, 1);
        runUntil(controller, 2);

        assertThat(writtenCountByTable.get("T") / now).isBetween(10_500.0, 384 / 0.025);
    }

    @Test
    void concurrencyDecreasesWhileServiceLatencyIsHigh() {
        AdmissionController controller = createController(UNLIMITED);
        addWriters(controller, "T", 500, 1);
        runUntil(controller, 2);
        assertThat(controller.getConcurrencyLimit()).isEqualTo(RequestScheduler.MAX_WRITE_CONCURRENCY);

        serviceTimeSeconds = 0.02;
        runUntil(controller, 60);
        assertThat(controller.getConcurrencyLimit()).isBetween(16, RequestScheduler.MAX_WRITE_CONCURRENCY / 4);

        serviceTimeSeconds = 0;
        runUntil(controller, 62);
        assertThat(controller.getConcurrencyLimit()).isEqualTo(RequestScheduler.MAX_WRITE_CONCURRENCY);
    }

    @Test
    void oneLowLatencyOutlierDoesNotLimitConcurrency() {
        AdmissionController controller = createController(UNLIMITED);
        AdmissionController.Ticket outlierTicket = controller.enqueue(RequestCost.of("T", "p", 1), () -> {});
        controller.admitRequests();
        now = 0.0001;
        controller.onSuccess(outlierTicket, 1);

        addWriters(controller, "T", 500, 1);
        runUntil(controller, 2);

        assertThat(controller.getConcurrencyLimit()).isEqualTo(RequestScheduler.MAX_WRITE_CONCURRENCY);
    }

    @Test
    void theRateIsDividedAmongProcessesAtRunTime() {
        AdmissionController controller = createController(DEFAULT_LIMITS);
        addWriters(controller, "T", 50, 100);
        runUntil(controller, 5);
        int singleProcessCount = writtenCountByTable.get("T");
        controller.setProcessCount(4);
        runUntil(controller, 10);

        assertThat(singleProcessCount / 5).isBetween(15_700, 16_100);
        assertThat((writtenCountByTable.get("T") - singleProcessCount) / 5).isBetween(3900, 4200);
    }

    @Test
    void aTableWithFewWritersGetsAFairShareOfThroughput() {
        AdmissionController controller = createController(new Limits(OptionalInt.empty(), OptionalInt.of(8)));
        addWriters(controller, "Many", 100, 1);
        addWriters(controller, "Few", 4, 1);
        runUntil(controller, 2);

        assertThat(writtenCountByTable.get("Few")).isGreaterThan(writtenCountByTable.get("Many") * 9 / 10);
    }

    @Test
    void oneHotPartitionDoesNotSlowTheOthers() {
        AdmissionController controller = createController(new Limits(OptionalInt.empty(), OptionalInt.of(8)));
        shouldThrottle = cost -> cost.partition().equals("p0");
        addWriters(controller, "T", 9, 100);
        runUntil(controller, 10);

        assertThat(writtenCountByTable.get("T") / now).isGreaterThan(0.95 * 8 * 100 / 0.025);
        assertThat(throttledCount).isPositive();
    }

    @Test
    void writersConvergeToTheAccountRateLimit() {
        AdmissionController controller = createController(UNLIMITED);
        shouldThrottle = cost -> {
            boolean isOverLimit = throttledUntil > now;
            throttledUntil =
                    isOverLimit ? throttledUntil : Math.max(throttledUntil, now - 1) + cost.entityCount() / 20_000.0;
            return isOverLimit;
        };
        addWriters(controller, "T", 256, 40);
        runUntil(controller, 20);

        assertThat(writtenCountByTable.get("T") / now).isGreaterThan(0.95 * 20_000);
        assertThat(throttledCount).isLessThan(requestCount * 3 / 100);
    }

    @Test
    void aRateLimitAllowsOneConcurrentRequestPerPartition() {
        List<String> startedRequests = new ArrayList<>();
        AdmissionController controller = createController(DEFAULT_LIMITS);
        AdmissionController.Ticket firstTicket =
                controller.enqueue(RequestCost.of("T", "a", 0), () -> startedRequests.add("first"));
        controller.enqueue(RequestCost.of("T", "a", 0), () -> startedRequests.add("second"));
        controller.enqueue(RequestCost.of("U", "a", 0), () -> startedRequests.add("other table"));

        controller.admitRequests();
        assertThat(startedRequests).containsExactly("first", "other table");
        controller.release(firstTicket);
        controller.admitRequests();
        assertThat(startedRequests).endsWith("second");
    }

    @Test
    void aBlockedFilteredRequestIsChargedAtMostTheMaxScanDuration() {
        AdmissionController controller = createController(new Limits(OptionalInt.of(1000), OptionalInt.empty()));
        AdmissionController.Ticket blockedTicket =
                controller.enqueue(RequestCost.ofFilteredRead("T", "a", 1), () -> {});
        controller.admitRequests();
        now = 600;
        controller.onSuccess(blockedTicket, 0);
        AdmissionController.Ticket nextTicket = controller.enqueue(RequestCost.ofFilteredRead("T", "a", 600), () -> {});

        assertThat(controller.admitRequests()).isInfinite();
        assertThat(nextTicket.isAdmitted()).isTrue();
        controller.release(nextTicket);
        controller.enqueue(RequestCost.of("T", "a", 1), () -> {});
        assertThat(controller.admitRequests())
                .as("the delay after a 5 s scan at a rate limit of 1,000 entities per second")
                .isBetween(49.0, 50.0);
    }

    private AdmissionController createController(Limits limits) {
        return new AdmissionController(limits, RequestScheduler.MAX_WRITE_CONCURRENCY, () -> now);
    }

    private void addWriters(AdmissionController controller, String table, int writerCount, int batchSize) {
        for (int i = 0; i < writerCount; i++) {
            new Writer(controller, RequestCost.of(table, "p" + i, batchSize));
        }
    }

    private void runUntil(AdmissionController controller, double endTime) {
        while (now < endTime) {
            double wakeTime = now + Math.max(0.001, controller.admitRequests());
            if (completions.isEmpty() || wakeTime < completions.element().time()) {
                now = wakeTime;
                continue;
            }
            Completion completion = completions.remove();
            Writer writer = completion.writer();
            now = completion.time();
            requestCount++;
            if (completion.isThrottled()) {
                throttledCount++;
                controller.onThrottled(writer.ticket);
            } else {
                writtenCountByTable.merge(writer.cost.table(), writer.cost.entityCount(), Integer::sum);
                controller.onSuccess(writer.ticket, writer.cost.entityCount());
            }
            new Writer(controller, writer.cost);
        }
    }

    /**
     * Returns the completion time of a new request. The service processes requests serially, for {@link
     * #serviceTimeSeconds} each.
     */
    private double scheduleResponse() {
        serviceBusyUntil = Math.max(serviceBusyUntil, now) + serviceTimeSeconds;
        return serviceBusyUntil + 0.025;
    }

    private final class Writer {
        final RequestCost cost;
        final AdmissionController.Ticket ticket;

        Writer(AdmissionController controller, RequestCost cost) {
            this.cost = cost;
            ticket = controller.enqueue(
                    cost, () -> completions.add(new Completion(scheduleResponse(), this, shouldThrottle.test(cost))));
        }
    }
}
