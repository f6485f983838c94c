/** Makes a table equal to a snapshot or another table, by writing only the differences. */
@NullMarked
package org.tablehaul.jobs.sync;

import org.jspecify.annotations.NullMarked;
