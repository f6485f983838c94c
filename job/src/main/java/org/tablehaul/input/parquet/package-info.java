/** Converts the columns of Parquet input files, mostly from other tools, to keys and properties. */
@NullMarked
package org.tablehaul.input.parquet;

import org.jspecify.annotations.NullMarked;
