package org.tablehaul.schema;

import com.fasterxml.jackson.annotation.JsonProperty;

/** The data type of a column, as a query engine reads it. */
public enum ColumnType {
    @JsonProperty("string")
    STRING,
    @JsonProperty("int32")
    INT32,
    @JsonProperty("int64")
    INT64,
    @JsonProperty("double")
    DOUBLE,
    @JsonProperty("boolean")
    BOOLEAN,
    /** Microseconds since 1970, in UTC. */
    @JsonProperty("timestamp")
    TIMESTAMP,
    @JsonProperty("binary")
    BINARY;

    /** Returns whether values are byte arrays. Values of the other types fit in a {@code long}. */
    public boolean isBytes() {
        return this == STRING || this == BINARY;
    }
}
