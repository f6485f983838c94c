package org.tablehaul.schema;

import org.jspecify.annotations.Nullable;
import org.tablehaul.entity.EdmType;

/**
 * The settings of a {@link SchemaFile} for one column.
 *
 * @param type the type of all values; null keeps each value's type
 * @param name the new name; null keeps the original name
 */
public record ColumnMapping(
        @Nullable EdmType type, @Nullable String name, boolean drop, boolean hash) {
    public static final ColumnMapping UNCHANGED = new ColumnMapping(null, null, false, false);

    boolean hasMask() {
        return drop || hash;
    }

    /** Returns the name of the masking setting. Valid only if this mapping {@linkplain #hasMask drops or hashes}. */
    String getMaskSetting() {
        return drop ? "drop" : "hash";
    }

    ColumnMapping keepOnlyMask() {
        return new ColumnMapping(null, null, drop, hash);
    }

    /**
     * Merges {@code other} into this mapping. This mapping's type and name take precedence, and the masks are
     * combined.
     */
    ColumnMapping mergeWith(ColumnMapping other) {
        return new ColumnMapping(
                type == null ? other.type : type,
                name == null ? other.name : name,
                drop || other.drop,
                hash || other.hash);
    }
}
