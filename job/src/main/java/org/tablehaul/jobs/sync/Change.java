package org.tablehaul.jobs.sync;

import com.fasterxml.jackson.annotation.JsonProperty;

/** The write that a sync needs for one key. */
public enum Change {
    @JsonProperty("insert")
    INSERT,

    @JsonProperty("replace")
    REPLACE,

    @JsonProperty("delete")
    DELETE
}
