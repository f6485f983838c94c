package org.tablehaul.snapshot;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.tablehaul.schema.ColumnSpec;

/** Describes the differences between two snapshots' properties, which can break a consumer's queries. */
public final class SchemaChanges {
    private SchemaChanges() {}

    public static List<String> describeChanges(Manifest previousManifest, Manifest currentManifest) {
        Map<String, ColumnSpec> previousColumns = getValueColumns(previousManifest);
        List<String> changes = new ArrayList<>();
        getValueColumns(currentManifest).forEach((property, newColumn) -> {
            ColumnSpec oldColumn = previousColumns.remove(property);
            if (oldColumn == null) {
                changes.add(property + " is new (" + formatTypes(newColumn) + ")");
            } else if (!oldColumn.propertyTypes().equals(newColumn.propertyTypes())) {
                changes.add(property + " was " + formatTypes(oldColumn) + " and is now " + formatTypes(newColumn));
            } else if (!oldColumn.name().equals(newColumn.name())) {
                changes.add(property + " moved to the column " + newColumn.name());
            }
        });
        previousColumns.keySet().forEach(property -> changes.add(property + " is gone"));
        return changes;
    }

    private static Map<String, ColumnSpec> getValueColumns(Manifest manifest) {
        Map<String, ColumnSpec> columns = new TreeMap<>();
        manifest.columns().stream()
                .filter(column -> column.role() == ColumnSpec.Role.VALUE
                        && !column.property().equals(Operation.PROPERTY))
                .forEach(column -> columns.put(column.property(), column));
        return columns;
    }

    private static String formatTypes(ColumnSpec column) {
        return String.join(" or ", column.propertyTypes());
    }
}
