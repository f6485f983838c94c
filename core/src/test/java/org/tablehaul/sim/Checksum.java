package org.tablehaul.sim;

import java.util.Map;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;

/**
 * A checksum that ignores Timestamp and the order of properties. A table's checksum is the sum of its entities'
 * checksums.
 */
public final class Checksum {
    private Checksum() {}

    public static long of(Entity entity) {
        long sum = of(entity.key());
        for (Map.Entry<String, Value> property : entity.properties().entrySet()) {
            Value value = property.getValue();
            long nameAndTypeHash =
                    hashString(hashString(0, property.getKey()), value.type().name());
            sum += hashString(mixBits(nameAndTypeHash + value.number()), value.content());
        }
        return mixBits(sum);
    }

    public static long of(EntityKey key) {
        return hashString(hashString(0, key.partitionKey()), key.rowKey());
    }

    public static long hashString(long seed, String text) {
        long hash = seed + text.length();
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
        }
        return mixBits(hash);
    }

    /** The SplitMix64 finaliser: also the source of all randomness in generated tables. */
    static long mixBits(long bits) {
        long mixedBits = bits + 0x9e3779b97f4a7c15L;
        mixedBits = (mixedBits ^ (mixedBits >>> 30)) * 0xbf58476d1ce4e5b9L;
        mixedBits = (mixedBits ^ (mixedBits >>> 27)) * 0x94d049bb133111ebL;
        return mixedBits ^ (mixedBits >>> 31);
    }

    /** Returns a pseudorandom number from 0 to {@code bound}, exclusive, that depends only on {@code seed}. */
    static long computeRandom(long seed, long bound) {
        return Math.multiplyHigh(mixBits(seed) >>> 1, bound * 2);
    }
}
