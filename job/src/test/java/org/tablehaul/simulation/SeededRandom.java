package org.tablehaul.simulation;

import java.util.List;
import java.util.SplittableRandom;

/** The source of every choice in a simulation. */
public final class SeededRandom {
    private final SplittableRandom random;

    SeededRandom(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Returns a generator whose use does not affect this one, for choices whose number depends on thread timing. */
    public SeededRandom split() {
        return new SeededRandom(random.nextLong());
    }

    public boolean nextBoolean(double probability) {
        return random.nextDouble() < probability;
    }

    public int nextInt(int bound) {
        return random.nextInt(bound);
    }

    public <T> T selectElement(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }
}
