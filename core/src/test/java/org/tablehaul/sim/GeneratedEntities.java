package org.tablehaul.sim;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;

/**
 * The entities of a generated table, each computed from its index. It stores no entity, so its memory use is
 * independent of its size.
 */
public final class GeneratedEntities {
    public static final GeneratedEntities EMPTY = new GeneratedEntities(KeyShape.ONE_PARTITION, List.of(), 0);

    private final KeyShape keyShape;
    private final Field[] fields;
    private final long size;

    public GeneratedEntities(KeyShape keyShape, EntityShape entityShape, long size) {
        this(keyShape, entityShape.createFields(size), size);
    }

    private GeneratedEntities(KeyShape keyShape, List<Field> fields, long size) {
        this.keyShape = keyShape;
        this.fields = fields.toArray(Field[]::new);
        this.size = size;
    }

    public long size() {
        return size;
    }

    public EntityKey getKeyAt(long index) {
        return keyShape.getKeyAt(index, size);
    }

    public Entity getEntityAt(long index) {
        return getRowAt(index).toEntity();
    }

    /** Returns the index of the first entity at or after {@code key}, or {@link #size()} if there is none. */
    public long indexOf(EntityKey key) {
        long low = 0;
        long high = size;
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (getKeyAt(middle).compareTo(key) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    Row getRowAt(long index) {
        return new GeneratedRow(getKeyAt(index), index);
    }

    private final class GeneratedRow implements Row {
        private final EntityKey key;
        private final long index;

        GeneratedRow(EntityKey key, long index) {
            this.key = key;
            this.index = index;
        }

        @Override
        public EntityKey getKey() {
            return key;
        }

        @Override
        public long getTimestamp() {
            return Field.generateTicks(index);
        }

        @Override
        public Map<String, Value> getProperties() {
            Map<String, Value> properties = new LinkedHashMap<>();
            for (Field field : fields) {
                if (field.isPresentAt(index)) {
                    properties.put(field.getName(), field.getValueAt(index));
                }
            }
            return properties;
        }

        @Override
        public @Nullable Value getUserProperty(String name) {
            for (Field field : fields) {
                if (field.getName().equals(name) && field.isPresentAt(index)) {
                    return field.getValueAt(index);
                }
            }
            return null;
        }

        @Override
        public void writeProperties(ByteBuilder out) {
            for (Field field : fields) {
                if (field.isPresentAt(index)) {
                    field.writeJson(index, out);
                }
            }
        }
    }
}
