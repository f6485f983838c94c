package org.tablehaul.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.tablehaul.input.Cell.Syntax;
import org.tablehaul.input.CellReader.CellRow;

/** The Hive partition columns that Spark and DuckDB encode in directory names, as in Region=eu/part-0.parquet. */
public final class HivePartitionColumns {
    /** The {@link Cell#position()} of a value that comes from a directory name. */
    static final int DIRECTORY_POSITION = -1;

    private static final Pattern PARTITION_DIRECTORY = Pattern.compile("[^=]+=.*");
    private static final Pattern UNESCAPED_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");
    private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";

    private final Map<String, Cell> cells = new LinkedHashMap<>();

    private HivePartitionColumns() {}

    /** Returns whether {@code directoryName} has the form {@code column=value}. */
    public static boolean isPartitionDirectory(String directoryName) {
        return PARTITION_DIRECTORY.matcher(directoryName).matches();
    }

    /** Parses the consecutive partition directories directly above the file at {@code path}. */
    static HivePartitionColumns of(String path) {
        HivePartitionColumns columns = new HivePartitionColumns();
        String[] segments = path.split("[/\\\\]", -1);
        // Spark treats NULL as ordinary text.
        boolean isFromDuckDb = segments[segments.length - 1].startsWith("data_");
        for (int i = segments.length - 2; i >= 0 && isPartitionDirectory(segments[i]); i--) {
            String[] nameAndValue = segments[i].split("=", 2);
            String name = unescape(nameAndValue[0]);
            String text = unescape(nameAndValue[1]);
            boolean isNull = text.equals(HIVE_NULL) || (isFromDuckDb && text.equals("NULL"));
            columns.cells.putIfAbsent(
                    name, new Cell(name, text, isNull ? Syntax.NULL : Syntax.PLAIN_TEXT, DIRECTORY_POSITION));
        }
        return columns;
    }

    private static String unescape(String text) {
        return URLDecoder.decode(
                UNESCAPED_PERCENT.matcher(text).replaceAll("%25").replace("+", "%2B"), UTF_8);
    }

    Set<String> getNames() {
        return cells.keySet();
    }

    /** Returns {@code row} with the partition columns that it does not already have. */
    CellRow addTo(CellRow row) {
        if (cells.isEmpty()) {
            return row;
        }
        Set<String> columns = new LinkedHashSet<>(row.columns());
        List<Cell> allCells = new ArrayList<>(row.cells());
        for (Cell cell : cells.values()) {
            if (columns.add(cell.column())) {
                allCells.add(cell);
            }
        }
        return new CellRow(row.line(), columns, allCells);
    }
}
