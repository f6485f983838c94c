package org.tablehaul.sim;

import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;

/** An entity inside a table, in the representation that is cheapest to store and to serialize. */
public interface Row {
    EntityKey getKey();

    long getTimestamp();

    Map<String, Value> getProperties();

    /** Writes the entity's own properties as Storage does, each after a comma. */
    void writeProperties(ByteBuilder out);

    default @Nullable Value getUserProperty(String name) {
        return getProperties().get(name);
    }

    default @Nullable Value getProperty(String name) {
        return switch (name) {
            case EntityKey.PARTITION_KEY -> Value.ofString(getKey().partitionKey());
            case EntityKey.ROW_KEY -> Value.ofString(getKey().rowKey());
            case Entity.TIMESTAMP -> Value.ofDateTime(getTimestamp());
            default -> getUserProperty(name);
        };
    }

    default Entity toEntity() {
        return new Entity(getKey(), getProperties(), OptionalLong.of(getTimestamp()));
    }
}
