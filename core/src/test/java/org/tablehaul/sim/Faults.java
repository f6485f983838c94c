package org.tablehaul.sim;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * Selects the requests that fail. Scripted faults take precedence, in the order given; the rates of random faults are
 * summed.
 */
public final class Faults {
    private record ScriptedFault(Fault fault, Predicate<Request> condition, AtomicInteger remainingCount) {}

    private record RandomFault(Fault fault, Predicate<Request> condition, double rate) {}

    private final List<ScriptedFault> scriptedFaults = new CopyOnWriteArrayList<>();
    private final List<RandomFault> randomFaults = new CopyOnWriteArrayList<>();
    private final List<Runnable> lateWrites = new ArrayList<>();
    private volatile Duration lateWriteDelay = Duration.ofMillis(200);
    private volatile boolean isOutageActive;

    public Faults() {}

    /** Injects {@code fault} into the next {@code requestCount} requests that it applies to. */
    public Faults injectNext(int requestCount, Fault fault) {
        return injectNext(requestCount, fault, request -> true);
    }

    public Faults injectNext(int requestCount, Fault fault, Predicate<Request> condition) {
        scriptedFaults.add(
                new ScriptedFault(fault, condition.and(fault::isApplicableTo), new AtomicInteger(requestCount)));
        return this;
    }

    /** Injects {@code fault} into the fraction {@code rate} of the requests that it applies to. */
    public Faults injectAtRate(double rate, Fault fault) {
        return injectAtRate(rate, fault, request -> true);
    }

    public Faults injectAtRate(double rate, Fault fault, Predicate<Request> condition) {
        randomFaults.add(new RandomFault(fault, condition.and(fault::isApplicableTo), rate));
        return this;
    }

    /** While {@code isEnabled} is true, the connection of every request is reset. */
    public Faults setOutage(boolean isEnabled) {
        isOutageActive = isEnabled;
        return this;
    }

    /** Sets the delay between a late write's 500 response and its application. The default is 200 ms. */
    public Faults setLateWriteDelay(Duration delay) {
        lateWriteDelay = delay;
        return this;
    }

    /** Applies now the late writes that are still waiting. */
    public void applyLateWrites() {
        synchronized (lateWrites) {
            List.copyOf(lateWrites).forEach(this::applyOnce);
        }
    }

    /** Removes all faults. Pending late writes are still applied. */
    public void clear() {
        scriptedFaults.clear();
        randomFaults.clear();
        isOutageActive = false;
    }

    public void scheduleLateWrite(Runnable write) {
        synchronized (lateWrites) {
            lateWrites.add(write);
        }
        CompletableFuture.delayedExecutor(lateWriteDelay.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
                .execute(() -> applyOnce(write));
    }

    private void applyOnce(Runnable write) {
        synchronized (lateWrites) {
            if (lateWrites.remove(write)) {
                write.run();
            }
        }
    }

    public Optional<Fault> selectFault(Request request, Random random) {
        if (isOutageActive) {
            return Optional.of(Fault.RESET);
        }
        for (ScriptedFault scriptedFault : scriptedFaults) {
            if (scriptedFault.remainingCount.get() > 0
                    && scriptedFault.condition.test(request)
                    && Behaviour.tryDecrement(scriptedFault.remainingCount)) {
                return Optional.of(scriptedFault.fault);
            }
        }
        double sample = random.nextDouble();
        for (RandomFault randomFault : randomFaults) {
            sample -= randomFault.condition.test(request) ? randomFault.rate : 0;
            if (sample < 0) {
                return Optional.of(randomFault.fault);
            }
        }
        return Optional.empty();
    }
}
