package org.tablehaul.simulation;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;

/** Every version that each entity of one table has had, by the service's clock. */
public final class TableHistory {
    private final Map<EntityKey, List<Version>> versionsByKey = new TreeMap<>();

    /** The state of one key from {@code start} until {@code end}. {@code entity} is null while the key is absent. */
    public record Version(@Nullable Entity entity, Instant start, Instant end) {
        public boolean matches(@Nullable Entity otherEntity) {
            return Objects.equals(entity, otherEntity);
        }

        @Override
        public String toString() {
            return (entity == null ? "absent" : "Timestamp " + entity.lastModified()) + " until " + end;
        }
    }

    /** Records each difference between {@code entities}, which have Timestamps, and the previous state. */
    synchronized void recordState(List<Entity> entities, Instant now) {
        Map<EntityKey, Entity> entitiesByKey = new HashMap<>();
        for (Entity entity : entities) {
            entitiesByKey.put(entity.key(), entity);
            versionsByKey.computeIfAbsent(entity.key(), key -> new ArrayList<>(getVersions(key)));
        }
        versionsByKey.forEach((key, versions) -> {
            Version lastVersion = versions.get(versions.size() - 1);
            if (!lastVersion.matches(entitiesByKey.get(key))) {
                versions.set(versions.size() - 1, new Version(lastVersion.entity(), lastVersion.start(), now));
                versions.add(new Version(entitiesByKey.get(key), now, Instant.MAX));
            }
        });
    }

    /** The keys that the table has ever had, and {@code otherKeys}. */
    public synchronized Set<EntityKey> getKeysWith(Set<EntityKey> otherKeys) {
        Set<EntityKey> keys = new TreeSet<>(versionsByKey.keySet());
        keys.addAll(otherKeys);
        return keys;
    }

    /** The versions of {@code key} that were current at some time from {@code start} to {@code end}, oldest first. */
    public synchronized List<Version> getVersionsBetween(EntityKey key, Instant start, Instant end) {
        return getVersions(key).stream()
                .filter(version -> version.end().isAfter(start.minus(SimulationEnvironment.CLOCK_TOLERANCE))
                        && !version.start().isAfter(end))
                .toList();
    }

    private List<Version> getVersions(EntityKey key) {
        return versionsByKey.getOrDefault(key, List.of(new Version(null, Instant.MIN, Instant.MAX)));
    }
}
