package org.tablehaul.format.csv;

/**
 * Options for writing CSV parts.
 *
 * @param typeColumns whether each property has a {@code Name@type} column; if false, every value is read back as a
 *     String
 * @param guardsFormulas whether text that a spreadsheet would evaluate as a formula is prefixed with an apostrophe
 */
public record CsvStyle(boolean typeColumns, boolean guardsFormulas) {}
