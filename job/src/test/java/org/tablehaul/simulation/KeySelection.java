package org.tablehaul.simulation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;

/**
 * The {@code --keys} and {@code --skip-keys} options of one import into the main table.
 *
 * @param isSelected whether the manual lets the import write or delete a key
 */
public record KeySelection(List<String> options, Predicate<EntityKey> isSelected) {
    public static final KeySelection ALL = new KeySelection(List.of(), key -> true);

    /**
     * Writes a {@code --keys} file, one or two {@code --skip-keys} files, or both, with keys of {@code sourceEntities}
     * and {@code targetEntities}.
     */
    public static KeySelection createRandom(
            SimulationEnvironment environment,
            List<Entity> sourceEntities,
            List<Entity> targetEntities,
            SeededRandom random)
            throws IOException {
        List<EntityKey> keys = Stream.concat(sourceEntities.stream(), targetEntities.stream())
                .map(Entity::key)
                .distinct()
                .toList();
        if (keys.isEmpty()) {
            return ALL;
        }
        List<String> options = new ArrayList<>();
        Predicate<EntityKey> isSelected = key -> true;
        int skipFileCount = random.nextInt(3);
        if (skipFileCount == 0 || random.nextBoolean(0.5)) {
            Set<EntityKey> listedKeys = sampleKeys(keys, 0.6, random);
            options.add("--keys=" + writeKeyFile(environment, listedKeys, keys, random));
            isSelected = listedKeys::contains;
            environment.log.countEvent("--keys");
        }
        for (int i = 0; i < skipFileCount; i++) {
            Set<EntityKey> skippedKeys = sampleKeys(keys, 0.25, random);
            options.add("--skip-keys=" + writeKeyFile(environment, skippedKeys, keys, random));
            isSelected = isSelected.and(key -> !skippedKeys.contains(key));
            environment.log.countEvent("--skip-keys");
        }
        return new KeySelection(options, isSelected);
    }

    /** Returns at least one key. */
    private static Set<EntityKey> sampleKeys(List<EntityKey> keys, double probability, SeededRandom random) {
        Set<EntityKey> sampledKeys = new TreeSet<>(List.of(random.selectElement(keys)));
        keys.stream().filter(key -> random.nextBoolean(probability)).forEach(sampledKeys::add);
        return sampledKeys;
    }

    /** A file with a Table column also lists {@code allKeys} for another table. Those rows must have no effect. */
    private static Path writeKeyFile(
            SimulationEnvironment environment, Set<EntityKey> keys, List<EntityKey> allKeys, SeededRandom random)
            throws IOException {
        boolean isCsv = random.nextBoolean(0.5);
        boolean hasTableColumn = random.nextBoolean(0.7);
        String rowFormat = isCsv
                ? "%s,%s" + (hasTableColumn ? ",%s" : "")
                : "{\"PartitionKey\": \"%s\", \"RowKey\": \"%s\"" + (hasTableColumn ? ", \"Table\": \"%s\"}" : "}");
        List<String> lines = new ArrayList<>();
        if (isCsv) {
            lines.add(rowFormat.formatted("PartitionKey", "RowKey", "Table"));
        }
        String tableName =
                random.selectElement(List.of(Application.MAIN_TABLE, Application.MAIN_TABLE.toUpperCase(Locale.ROOT)));
        keys.forEach(key -> lines.add(rowFormat.formatted(key.partitionKey(), key.rowKey(), tableName)));
        if (hasTableColumn) {
            allKeys.forEach(
                    key -> lines.add(rowFormat.formatted(key.partitionKey(), key.rowKey(), Application.SECOND_TABLE)));
        }
        return Files.write(Files.createTempFile(environment.directory, "keys", isCsv ? ".csv" : ".jsonl"), lines);
    }

    /**
     * Returns the expected result of a sync, in key order: the selected {@code sourceEntities} and the unselected
     * {@code targetEntities}.
     */
    public List<Entity> applySync(List<Entity> sourceEntities, List<Entity> targetEntities) {
        return Stream.concat(
                        sourceEntities.stream().filter(entity -> isSelected.test(entity.key())),
                        targetEntities.stream().filter(entity -> !isSelected.test(entity.key())))
                .sorted(Comparator.comparing(Entity::key))
                .toList();
    }
}
