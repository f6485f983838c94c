package org.tablehaul.entity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.base.Failure;

class EntityTest {
    private static final Instant TIMESTAMP = Instant.parse("2027-01-02T03:04:05.1234567Z");

    private final Entity entity = new Entity(
            new EntityKey("customer", "7"),
            Map.of("Total", Value.of(12)),
            OptionalLong.of(Value.of(TIMESTAMP).number()));

    @Test
    void gettersReturnTheSystemProperties() {
        assertThat(entity.getString("PartitionKey")).isEqualTo("customer");
        assertThat(entity.getString("RowKey")).isEqualTo("7");
        assertThat(entity.getInstant("Timestamp")).isEqualTo(TIMESTAMP).isEqualTo(entity.lastModified());
        assertThat(Entity.of("", "").getString("RowKey")).isEmpty();
        assertThat(entity.properties()).containsOnlyKeys("Total");
    }

    @Test
    void aGetterOfAnotherTypeThrowsForASystemProperty() {
        assertThatThrownBy(() -> entity.getInt("RowKey"))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("has type String, not Int32");
        assertThatThrownBy(() -> entity.getUuid("PartitionKey")).hasMessageContaining("has type String, not Guid");
        assertThatThrownBy(() -> entity.getString("Timestamp")).hasMessageContaining("has type DateTime, not String");
        assertThatThrownBy(() -> entity.getLong("Timestamp")).hasMessageContaining("has type DateTime, not Int64");
    }

    @Test
    void onlyAnEntityThatWasReadHasATimestamp() {
        assertThat(Entity.of("customer", "7").getInstant("Timestamp")).isNull();
        assertThat(entity.withKey("customer", "8").getInstant("Timestamp")).isNull();
        assertThat(entity.with("Total", 13).getInstant("Timestamp")).isEqualTo(TIMESTAMP);
    }

    @Test
    void systemPropertyNamesAreCaseSensitive() {
        assertThat(entity.getString("rowkey")).isNull();
        assertThat(entity.with("timestamp", "noon").getString("timestamp")).isEqualTo("noon");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PartitionKey", "RowKey", "Timestamp"})
    void withNeitherSetsNorRemovesASystemProperty(String name) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> entity.with(name, "x"))
                .withMessageContaining(name);
        assertThatIllegalArgumentException().isThrownBy(() -> entity.with(name, null));
    }
}
