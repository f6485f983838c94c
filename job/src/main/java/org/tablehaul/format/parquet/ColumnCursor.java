package org.tablehaul.format.parquet;

import java.io.IOException;
import org.apache.parquet.column.values.ValuesReader;

/**
 * Iterates over the non-null values of one column of a row group. It starts at the first value. It calls
 * parquet-java's decoders directly, because the library's ColumnReader is several times slower for each null.
 */
public interface ColumnCursor {
    /** The {@link #getRowIndex()} after the last value. */
    long END = Long.MAX_VALUE;

    /** Returns the zero-based index of the current value's row among the rows being read. */
    long getRowIndex();

    /** Returns the decoder, from which the current value must be read exactly once before {@link #advance()}. */
    ValuesReader getValuesReader();

    void advance() throws IOException;

    /** Whether the current value is in the first row of a page. */
    boolean isAtPageStart();
}
