package org.tablehaul.format.csv;

import java.util.Set;

/**
 * The zero-based column indexes of one property. {@code typeIndex} and {@code surrogatesIndex} may be {@link #NONE}.
 */
public record PropertyColumns(String name, int valueIndex, int typeIndex, int surrogatesIndex) {
    public static final int NONE = -1;

    /** Returns the value's text in the current record, without the apostrophe prefix if the property is guarded. */
    public String readText(CsvRecords records, Set<String> guardedProperties) {
        String text = records.getText(valueIndex);
        // A spreadsheet may already have removed the apostrophe.
        return text.startsWith(FormulaGuard.PREFIX) && guardedProperties.contains(name) ? text.substring(1) : text;
    }
}
