/** The mapping of a table's properties to the columns and types of a file. */
@NullMarked
package org.tablehaul.schema;

import org.jspecify.annotations.NullMarked;
