/** The sources of entities: a live table, a snapshot or input files. */
@NullMarked
package org.tablehaul.source;

import org.jspecify.annotations.NullMarked;
