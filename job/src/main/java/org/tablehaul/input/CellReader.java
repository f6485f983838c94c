package org.tablehaul.input;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Parses one file format into rows of named cells, which {@link EntityAssembler} converts to entities. */
public interface CellReader {
    /**
     * The cells of one entity, and the number of its first line.
     *
     * @param columns the names of the cells, and of any columns that are empty in this row
     */
    record CellRow(long line, Set<String> columns, List<Cell> cells) {}

    /** Returns the next row, or empty at the end of the file. A malformed file throws a permanent {@code Failure}. */
    Optional<CellRow> next() throws IOException;

    /** Returns whether the file's format implies that the point in 1.234 is a decimal separator. */
    boolean impliesDecimalPoint();

    /** Returns whether the file has a type column for {@code column}, even if its cells are empty. */
    default boolean hasTypeColumn(String column) {
        return false;
    }

    /** Returns the file name and line of the current row, for error messages. */
    String describeLocation();

    /** Returns the file name, line and column of {@code cell}, for error messages. */
    String describeLocation(Cell cell);
}
