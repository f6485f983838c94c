package org.tablehaul.ratelimit;

/** Measures entities per second, as an exponential moving average. */
final class ThroughputMeter {
    /** Longer than the slowest page, which takes 5 s, and short enough to follow a change in the service's limit. */
    private static final double TIME_CONSTANT_SECONDS = 8;

    /** Avoids dividing by zero when no time has passed. */
    private static final double MIN_SECONDS = 0.001;

    private double weightedEntities;
    private double weightedSeconds;
    private double updatedAt;

    ThroughputMeter(double now) {
        updatedAt = now;
    }

    void add(double entityCount, double now) {
        double decay = Math.exp((updatedAt - now) / TIME_CONSTANT_SECONDS);
        weightedEntities = weightedEntities * decay + entityCount;
        weightedSeconds = weightedSeconds * decay + TIME_CONSTANT_SECONDS * (1 - decay);
        updatedAt = now;
    }

    double getRate(double now) {
        add(0, now);
        return weightedEntities / Math.max(weightedSeconds, MIN_SECONDS);
    }
}
