package org.tablehaul.testing;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;

/**
 * Generates random strings from a few fragments, so that many differ only in a lone surrogate, a surrogate pair or a
 * real U+FFFD.
 */
public final class MalformedText {
    private static final List<String> FRAGMENTS = List.of(
            "\uD83D", "\uD83E", "\uDE00", "\uDFFF", "\uFFFD", "\uD7FF", "\uE000", "😀", "a", "b", "=c", "'", "\",",
            "é");

    private MalformedText() {}

    public static String generateText(Random random, int maxFragmentCount) {
        return random.ints(random.nextInt(maxFragmentCount + 1), 0, FRAGMENTS.size())
                .mapToObj(FRAGMENTS::get)
                .collect(Collectors.joining());
    }

    /**
     * Generates {@code entityCount} entities in key order, with malformed text in both keys, in a String property, and
     * in a mixed-type property.
     */
    public static List<Entity> generateEntities(Random random, int entityCount) {
        Map<EntityKey, Entity> entities = new TreeMap<>();
        while (entities.size() < entityCount) {
            Map<String, Value> properties = new HashMap<>();
            if (random.nextInt(4) > 0) {
                properties.put("Note", Value.ofString(generateText(random, 5)));
            }
            properties.put(
                    "Mixed", random.nextInt(9) == 0 ? Value.ofInt64(7) : Value.ofString(generateText(random, 2)));
            EntityKey key = new EntityKey("p" + generateText(random, 1), "r" + generateText(random, 3));
            entities.put(key, new Entity(key, properties));
        }
        return List.copyOf(entities.values());
    }
}
