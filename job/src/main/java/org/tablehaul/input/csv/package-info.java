/** Parses a CSV file from any tool into named cells. */
@NullMarked
package org.tablehaul.input.csv;

import org.jspecify.annotations.NullMarked;
