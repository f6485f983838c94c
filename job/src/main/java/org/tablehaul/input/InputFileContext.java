package org.tablehaul.input;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The name and options of an input file, and the receiver of its notices.
 *
 * @param name the full path, used for error messages and Hive partition columns
 */
public record InputFileContext(String name, InputFileOptions options, InputNotices notices) {
    /** Returns the requested key columns, except those that are Hive partition columns. */
    public List<String> listInFileKeyColumns() {
        Set<String> partitionColumns = HivePartitionColumns.of(name).getNames();
        return options.toKeyColumns().listColumns().stream()
                .filter(key -> !KeyColumns.hasMatch(key, partitionColumns))
                .toList();
    }

    /**
     * Resolves the keys among {@code columns} and the Hive partition columns, or throws a failure whose message starts
     * with {@code location}.
     */
    public KeyColumns resolveKeyColumns(Collection<String> columns, Supplier<String> location) {
        Set<String> allColumns = new LinkedHashSet<>(columns);
        allColumns.addAll(HivePartitionColumns.of(name).getNames());
        return KeyColumns.resolveColumns(allColumns, options, location);
    }
}
