/** Runs, their Spring Batch steps, and the policies that decide whether unfinished work is resumed. */
@NullMarked
package org.tablehaul.batch;

import org.jspecify.annotations.NullMarked;
