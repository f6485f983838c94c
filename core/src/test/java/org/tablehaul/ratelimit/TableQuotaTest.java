package org.tablehaul.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Simulates writers in virtual time, with a latency of 25 ms per request. The table returns HTTP 429 while its quota
 * is exceeded.
 */
class TableQuotaTest {
    private record Completion(double time, Writer writer, boolean isThrottled) {}

    private final PriorityQueue<Completion> completions =
            new PriorityQueue<>(Comparator.comparingDouble(Completion::time));
    private double now;
    private final AdmissionController controller = new AdmissionController(
            new Limits(OptionalInt.of(Limits.DEFAULT_MAX_RATE), OptionalInt.empty()),
            RequestScheduler.MAX_WRITE_CONCURRENCY,
            () -> now);
    private double entitiesPerSecond;
    private double throttledUntil;
    private int writtenCount;
    private int requestCount;
    private int throttledCount;

    @ParameterizedTest
    @CsvSource({"40,100,1", "40,100,50", "40,1,50", "40,7,50", "4,10,50", "400,1,50", "400,100,50", "5000,100,50"})
    void writersConvergeToTheTableQuota(int rate, int batchSize, int partitionCount) {
        entitiesPerSecond = rate;
        addWriters(partitionCount, batchSize);

        runUntil(120);

        assertThat(writtenCount / now).isGreaterThan(0.9 * rate);
        assertThat(throttledCount).isPositive().isLessThan(requestCount / 10);
    }

    @Test
    void throughputIncreasesAfterTheQuotaIsRaised() {
        entitiesPerSecond = 40;
        addWriters(20, 100);
        runUntil(60);
        entitiesPerSecond = 4000;
        runUntil(150);
        writtenCount = 0;

        runUntil(160);

        assertThat(writtenCount).isGreaterThan(9 * 4000);
    }

    private void addWriters(int partitionCount, int batchSize) {
        for (int i = 0; i < partitionCount; i++) {
            new Writer(RequestCost.ofWrite("T", "p" + i, batchSize));
        }
    }

    private void runUntil(double endTime) {
        while (now < endTime) {
            double wakeTime = now + Math.max(0.001, controller.admitRequests());
            if (completions.isEmpty() || wakeTime < completions.element().time()) {
                now = wakeTime;
                continue;
            }
            Completion completion = completions.remove();
            AdmissionController.Ticket ticket = completion.writer().ticket;
            now = completion.time();
            requestCount++;
            if (completion.isThrottled()) {
                throttledCount++;
                controller.onQuotaExceeded(ticket);
            } else {
                writtenCount += ticket.getEntityCount();
                controller.onSuccess(ticket, ticket.getEntityCount());
            }
            new Writer(completion.writer().cost);
        }
    }

    private final class Writer {
        final RequestCost cost;
        final AdmissionController.Ticket ticket;

        Writer(RequestCost cost) {
            this.cost = cost;
            ticket = controller.enqueue(cost, this::sendRequest);
        }

        private void sendRequest() {
            boolean isOverQuota = throttledUntil > now;
            if (!isOverQuota) {
                throttledUntil = Math.max(throttledUntil, now - 1) + ticket.getEntityCount() / entitiesPerSecond;
            }
            completions.add(new Completion(now + 0.025, this, isOverQuota));
        }
    }
}
