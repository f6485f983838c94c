/**
 * Parts as Parquet files with one row group, and a column reader that also reads third-party files.
 *
 * <p>parquet-java encodes and decodes every page, and writes the indexes and the footer. It is used through its column
 * API, because its record API requires the complete schema before the first row, and loads an entire row group to read
 * one row.
 */
@NullMarked
package org.tablehaul.format.parquet;

import org.jspecify.annotations.NullMarked;
