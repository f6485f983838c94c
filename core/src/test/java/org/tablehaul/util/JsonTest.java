package org.tablehaul.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.junit.jupiter.api.Test;

class JsonTest {
    public record Checkpoint(
            long rowCount, @JsonProperty("givenUp") boolean isAborted, String name) {
        public long getTotalCount() {
            return rowCount + 1;
        }

        public String getName() {
            return "not " + name;
        }

        public boolean isEmpty() {
            return rowCount == 0;
        }
    }

    record Lease(@JsonProperty("owner") String ownerToken) {}

    @Test
    void reportsAMissingComponentByItsStoredName() {
        assertThatThrownBy(() -> Json.read("{}", Lease.class, "the lease"))
                .hasMessage("the lease is corrupt: owner is missing");
    }

    @Test
    void serializesOnlyTheComponentsOfARecordInDeclarationOrder() {
        Checkpoint checkpoint = new Checkpoint(3, true, "scan");

        String text = Json.write(checkpoint);

        assertThat(text).isEqualTo("{\"rowCount\":3,\"givenUp\":true,\"name\":\"scan\"}");
        assertThat(Json.read(text, Checkpoint.class, "the checkpoint")).isEqualTo(checkpoint);
    }
}
