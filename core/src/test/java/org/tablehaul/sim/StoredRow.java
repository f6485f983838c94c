package org.tablehaul.sim;

import java.util.Map;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.server.EntityReader;
import org.tablehaul.sim.server.EntityWriter;

/** A written entity, stored as JSON, which takes much less memory than a map of values. */
final class StoredRow implements Row {
    private final EntityKey key;
    private final long timestamp;
    private final byte[] json;

    StoredRow(EntityKey key, Map<String, Value> properties, long timestamp) {
        this.key = key;
        this.timestamp = timestamp;
        ByteBuilder out = new ByteBuilder();
        properties.forEach((name, value) -> EntityWriter.writeProperty(name, value, out));
        json = out.toArray();
    }

    @Override
    public EntityKey getKey() {
        return key;
    }

    @Override
    public long getTimestamp() {
        return timestamp;
    }

    @Override
    public Map<String, Value> getProperties() {
        int commaLength = Math.min(1, json.length);
        return EntityReader.readProperties(new ByteBuilder()
                .add('{')
                .add(json, commaLength, json.length - commaLength)
                .add('}')
                .toArray());
    }

    @Override
    public void writeProperties(ByteBuilder out) {
        out.add(json);
    }
}
