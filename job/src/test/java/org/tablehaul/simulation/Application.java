package org.tablehaul.simulation;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.sim.SimulatedTable;

/** Writes to the live tables, between commands and during them. */
public final class Application {
    public static final String MAIN_TABLE = "Orders";

    /** Only some seeds have this table, and it may be dropped. */
    public static final String SECOND_TABLE = "Users";

    /** The prefix of every value that must not be written to the Delta directory. */
    public static final String SECRET_PREFIX = "secret-";

    /** Every entity has this property, whose type changes. */
    public static final String VALUE_PROPERTY = "Total";

    private static final int VALUE_TYPE_COUNT = 5;
    private static final int MAX_TABLE_SIZE = 60;

    private final SimulationEnvironment environment;
    private final Model model;
    private final List<String> tableNames;
    private final Map<String, EntityKey> hotKeys = new HashMap<>();
    private final Set<EntityKey> writtenKeys = new HashSet<>();
    private int entityCount;
    private int valueTypeIndex;

    Application(SimulationEnvironment environment, Model model, List<String> tableNames) {
        this.environment = environment;
        this.model = model;
        this.tableNames = tableNames;
    }

    /** Advances the clock by {@code duration}, with a burst of writes at its start and one at its end. */
    void runFor(Duration duration, SeededRandom random) {
        boolean isFirstCall = entityCount == 0;
        writeBurst(random);
        environment.advanceClock(duration);
        for (String tableName : tableNames) {
            if (!environment.service.getTableNames().contains(tableName)
                    && !random.nextBoolean(isFirstCall ? 1 : 0.4)) {
                continue;
            }
            SimulatedTable table = environment.service.getOrCreateTable(tableName);
            if (table.size() < 10 && (isFirstCall || random.nextBoolean(0.4))) {
                populateTable(tableName, random);
            }
            model.recordTableState(tableName);
        }
        writeBurst(random);
    }

    /** Inserts 25 entities, and creates the table if it does not exist. */
    public void populateTable(String tableName, SeededRandom random) {
        for (int i = 0; i < 25; i++) {
            insertEntity(
                    environment.service.getOrCreateTable(tableName), Duration.ofMinutes(random.nextInt(3000)), random);
        }
        model.recordTableState(tableName);
    }

    public void dropTable(String tableName) {
        environment.log.addEvent("dropped table", tableName);
        environment.service.dropTable(tableName);
        model.recordTableState(tableName);
    }

    /**
     * Makes a few writes to each table, and advances the clock by more than the clock tolerance before and after them.
     */
    public void writeBurst(SeededRandom random) {
        environment.advanceClock(Duration.ofSeconds(10 + random.nextInt(100)));
        for (String tableName : tableNames) {
            if (environment.service.getTableNames().contains(tableName)
                    && environment.service.getOrCreateTable(tableName).size() > 0) {
                SimulatedTable table = environment.service.getOrCreateTable(tableName);
                for (int i = random.nextInt(5); i >= 0; i--) {
                    writeEntity(table, random);
                }
                rewriteHotEntity(table, random);
                model.recordTableState(tableName);
            }
        }
        environment.advanceClock(Duration.ofSeconds(10));
    }

    /** Deletes most or all entities of a table, drops a table, or changes a property's type in every entity. */
    void makeBulkChange(SeededRandom random) {
        String tableName = environment.service.getTableNames().contains(SECOND_TABLE) && random.nextBoolean(0.7)
                ? SECOND_TABLE
                : MAIN_TABLE;
        SimulatedTable table = environment.service.getOrCreateTable(tableName);
        if (tableName.equals(SECOND_TABLE) && random.nextBoolean(0.6)) {
            dropTable(tableName);
        } else if (random.nextBoolean(0.5)) {
            double deletedFraction = random.selectElement(List.of(0.6, 1.0));
            environment.log.addEvent("bulk delete", deletedFraction + " of " + tableName);
            table.listEntities().stream()
                    .filter(entity -> random.nextBoolean(deletedFraction))
                    .forEach(entity -> table.delete(entity.key()));
        } else {
            valueTypeIndex = random.nextInt(VALUE_TYPE_COUNT);
            environment.log.addEvent("type change", tableName);
            table.listEntities()
                    .forEach(entity -> table.put(entity.with(VALUE_PROPERTY, createValue(valueTypeIndex, random))));
        }
        model.recordTableState(tableName);
        environment.advanceClock(Duration.ofSeconds(10));
    }

    /** Returns the keys that bursts have written or deleted since the previous call. */
    public Set<EntityKey> drainWrittenKeys() {
        Set<EntityKey> keys = Set.copyOf(writtenKeys);
        writtenKeys.clear();
        return keys;
    }

    private void writeEntity(SimulatedTable table, SeededRandom random) {
        List<Entity> entities = table.listEntities();
        int operationIndex = entities.size() < 2 ? 0 : entities.size() > MAX_TABLE_SIZE ? 9 : random.nextInt(10);
        switch (operationIndex) {
            case 0, 1, 2 ->
                insertEntity(
                        table,
                        TimeScheme.MAX_TIMELY_DELAY
                                .multipliedBy(random.nextInt(5))
                                .dividedBy(4),
                        random);
            case 3 -> insertEntity(table, Duration.ofMinutes(6 + random.nextInt(120)), random);
            case 4 -> putEntity(table, random.selectElement(entities));
            case 5, 6 -> putEntity(table, withNewValues(random.selectElement(entities), random));
            default -> {
                EntityKey key = random.selectElement(entities).key();
                writtenKeys.add(key);
                table.delete(key);
            }
        }
    }

    /** Rewrites one entity of {@code table} in every burst, which is more often than any {@code --lag}. */
    private void rewriteHotEntity(SimulatedTable table, SeededRandom random) {
        Entity entity = Optional.ofNullable(hotKeys.get(table.getName()))
                .flatMap(table::get)
                .orElseGet(() -> model.timeScheme.createEntity(environment.now(), entityCount++))
                .withoutTimestamp();
        hotKeys.put(table.getName(), entity.key());
        if (!model.timeScheme.isInKey()) {
            entity = entity.with(
                    TimeScheme.EVENT_TIME_PROPERTY, environment.now().truncatedTo(model.timeScheme.roundingUnit()));
        }
        putEntity(table, withNewValues(entity, random));
    }

    private void insertEntity(SimulatedTable table, Duration delay, SeededRandom random) {
        int entityNumber = entityCount++;
        Entity entity = model.timeScheme
                .createEntity(environment.now().minus(delay), entityNumber)
                .with(random.nextBoolean(0.9) ? "Email" : "email", SECRET_PREFIX + entityNumber + "@example.com")
                .with("Phone", SECRET_PREFIX + entityNumber)
                .with("Extra" + entityNumber / 40, entityNumber);
        putEntity(table, withNewValues(entity, random));
    }

    private Entity withNewValues(Entity entity, SeededRandom random) {
        return entity.with(
                VALUE_PROPERTY,
                createValue(random.nextBoolean(0.97) ? valueTypeIndex : random.nextInt(VALUE_TYPE_COUNT), random));
    }

    private static Object createValue(int typeIndex, SeededRandom random) {
        int number = random.nextInt(1000);
        return List.<Object>of(number, number + (1L << 40), number + 0.5, "text " + number, number % 2 == 0)
                .get(typeIndex);
    }

    private void putEntity(SimulatedTable table, Entity entity) {
        writtenKeys.add(entity.key());
        table.put(entity);
    }
}
