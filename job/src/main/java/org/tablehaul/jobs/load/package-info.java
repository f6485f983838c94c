/** The jobs that write to a table: import and copy. */
@NullMarked
package org.tablehaul.jobs.load;

import org.jspecify.annotations.NullMarked;
