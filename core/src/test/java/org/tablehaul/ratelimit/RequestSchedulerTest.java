package org.tablehaul.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.tablehaul.base.Failure;
import org.tablehaul.testing.Await;
import org.tablehaul.util.Threads;

@Timeout(120)
class RequestSchedulerTest {
    private static final int MAX_CONCURRENCY = 3;
    private static final int THREAD_COUNT = 32;

    @Test
    void everyThreadAcquiresAPermitWithinTheConcurrencyLimit() {
        RequestScheduler scheduler =
                new RequestScheduler(new Limits(OptionalInt.empty(), OptionalInt.of(MAX_CONCURRENCY)));
        Queue<RequestScheduler.Permit> acquiredPermits = new ConcurrentLinkedQueue<>();
        List<Thread> threads = IntStream.range(0, THREAD_COUNT)
                .mapToObj(i -> Threads.createFactory("writer")
                        .newThread(() -> acquiredPermits.add(scheduler.acquire(RequestCost.of("T", "p" + i, 10)))))
                .toList();
        threads.forEach(Thread::start);

        // No permit is released until every thread holds one or is blocked, so the assertion detects any permit above
        // MAX_CONCURRENCY.
        for (int remainingCount = THREAD_COUNT; remainingCount > 0; remainingCount--) {
            int expectedPermitCount = Math.min(MAX_CONCURRENCY, remainingCount);
            Await.waitUntil(
                    "each thread to have a permit or to wait",
                    () -> acquiredPermits.size() >= expectedPermitCount
                            && threads.stream()
                                    .allMatch(thread ->
                                            !thread.isAlive() || scheduler.equals(LockSupport.getBlocker(thread))));
            assertThat(acquiredPermits).hasSize(expectedPermitCount);
            acquiredPermits.remove().onSuccess(10);
        }
    }

    @Test
    void anInterruptedAcquireLeaksNoPermit() {
        RequestScheduler scheduler = new RequestScheduler(new Limits(OptionalInt.empty(), OptionalInt.of(1)));
        RequestCost cost = RequestCost.of("T", "p", 1);
        RequestScheduler.Permit permit = scheduler.acquire(cost);

        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> scheduler.acquire(cost)).isInstanceOf(Failure.class);
        assertThat(Thread.interrupted()).isTrue();
        permit.close();
        scheduler.acquire(cost).close();
    }
}
