package org.tablehaul.snapshot.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;

class KeyJoinTest {
    /** Generates keys that include pairs whose PartitionKey and RowKey have the same concatenation. */
    private static EntityKey generateKey(Random random) {
        String concatenatedKeys =
                Integer.toString(random.nextInt(300), 3) + (random.nextInt(50) == 0 ? "漢".repeat(20_000) : "");
        int splitIndex = random.nextInt(Math.min(3, concatenatedKeys.length()) + 1);
        return new EntityKey(concatenatedKeys.substring(0, splitIndex), concatenatedKeys.substring(splitIndex));
    }

    private static EntityBlock createBlock(EntityKey key) {
        return EntityBlock.of(List.of(new Entity(key, Map.of())));
    }

    @Property(tries = 40, seed = "1")
    void matchesAHashMapJoinForAnyBucketAndPassCount(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 5) int bucketCount, @ForAll boolean isMemoryLimited) {
        Random random = new Random(seed);
        Map<EntityKey, Long> left = new HashMap<>();
        Map<EntityKey, Long> right = new HashMap<>();
        List<String> actual = new ArrayList<>();
        try (KeyJoin join = new KeyJoin(bucketCount, isMemoryLimited ? 40_000 : 1 << 24)) {
            for (int i = random.nextInt(1500); i > 0; i--) {
                EntityKey key = generateKey(random);
                long fingerprint = random.nextInt(2);
                boolean isDeletion = random.nextInt(4) == 0;
                join.addLeft(createBlock(key), new long[] {fingerprint}, row -> 0, row -> isDeletion);
                left.compute(key, (unusedKey, previousFingerprint) -> isDeletion ? null : fingerprint);
            }
            for (int i = random.nextInt(1500); i > 0; i--) {
                right.put(generateKey(random), (long) random.nextInt(2));
            }
            right.forEach((key, fingerprint) -> join.addRight(createBlock(key), new long[] {fingerprint}, row -> 0));
            join.findDifferences(
                    new KeyJoin.DifferenceListener() {
                        @Override
                        public void onLeftOnly(Row row) {
                            actual.add("-" + row.getKey());
                        }

                        @Override
                        public void onRightOnly(Row row) {
                            actual.add("+" + row.getKey());
                        }

                        @Override
                        public void onMismatch(Row left, Row row) {
                            actual.add("~" + row.getKey());
                        }
                    },
                    () -> {});
        }

        List<String> expected = Stream.concat(left.keySet().stream(), right.keySet().stream())
                .distinct()
                .filter(key -> !Objects.equals(left.get(key), right.get(key)))
                .map(key -> (!right.containsKey(key) ? "-" : left.containsKey(key) ? "~" : "+") + key)
                .sorted()
                .toList();
        assertThat(actual.stream().sorted()).isEqualTo(expected);
    }

    @Test
    void fingerprintsDependOnNamesTypesAndValuesButNotOnTheirOrder() {
        List<Map<String, Value>> distinctProperties = List.of(
                Map.of(),
                Map.of("A", Value.ofString("")),
                Map.of("A", Value.ofBinary(new byte[0])),
                Map.of("A", Value.ofInt32(0)),
                Map.of("A", Value.ofInt64(0)),
                Map.of("a", Value.ofInt32(0)),
                Map.of("A", Value.ofInt32(1), "B", Value.ofInt32(2)),
                Map.of("A", Value.ofInt32(2), "B", Value.ofInt32(1)));
        List<Entity> entities = distinctProperties.stream()
                .map(properties -> new Entity(new EntityKey("", ""), properties))
                .toList();
        Fingerprints fingerprints = new Fingerprints(1);

        long[] blockFingerprints = fingerprints.hashEntities(EntityBlock.of(entities));

        assertThat(blockFingerprints).doesNotHaveDuplicates();
        assertThat(entities.stream()
                        .mapToLong(entity -> fingerprints.hashEntities(EntityBlock.of(List.of(entity)))[0])
                        .toArray())
                .isEqualTo(blockFingerprints);
    }
}
