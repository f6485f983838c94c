package org.tablehaul.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tablehaul.entity.EntityKey;

class GeneratedEntitiesTest {
    @ParameterizedTest
    @EnumSource(KeyShape.class)
    @Tag("stress")
    void keysAscendWithTheIndex(KeyShape shape) {
        for (long entityCount : new long[] {1, 61, 4000, 10_000_000}) {
            Stream<EntityKey> keys = LongStream.range(0, entityCount)
                    .filter(index -> entityCount < 5000 || index % 1_000_000 < 100 || index > entityCount - 100)
                    .mapToObj(index -> shape.getKeyAt(index, entityCount));
            assertThat(keys).isSorted().doesNotHaveDuplicates();
        }
    }

    @ParameterizedTest
    @EnumSource(EntityShape.class)
    void entitiesAreValidAndSerializedLikeStoredEntities(EntityShape shape) {
        GeneratedEntities generatedEntities =
                new GeneratedEntities(KeyShape.EMAILS, shape, shape == EntityShape.NEAR_ONE_MIB ? 2 : 50);
        for (long index = 0; index < generatedEntities.size(); index++) {
            Row row = generatedEntities.getRowAt(index);
            ByteBuilder generatedJson = new ByteBuilder();
            ByteBuilder storedJson = new ByteBuilder();
            row.writeProperties(generatedJson);
            new StoredRow(row.getKey(), row.getProperties(), 0).writeProperties(storedJson);

            Limits.checkEntity(row.getKey(), row.getProperties());
            assertThat(generatedJson).hasToString(storedJson.toString());
        }
    }
}
