package org.tablehaul.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * One column and the property that it comes from, as stored in manifests and in each part.
 *
 * @param propertyTypes the label of each type that the property has, such as "Int64"
 */
public record ColumnSpec(String name, String property, Role role, ColumnType type, List<String> propertyTypes) {
    /** The information that a column stores about its property. */
    public enum Role {
        @JsonProperty("value")
        VALUE(""),
        /** The type of each value, for a property with mixed types. */
        @JsonProperty("type")
        TYPE("__type"),
        /** A DateTime's seventh fraction digit, null where it is 0. */
        @JsonProperty("ticks")
        TICKS("__ticks"),
        /** The original code unit of each U+FFFD in a String; null unless one replaces an unpaired surrogate. */
        @JsonProperty("surrogates")
        SURROGATES("__surrogates");

        private final String suffix;

        Role(String suffix) {
            this.suffix = suffix;
        }

        public String toColumnName(String valueColumn) {
            return valueColumn + suffix;
        }
    }

    public ColumnSpec {
        propertyTypes = List.copyOf(propertyTypes);
    }
}
