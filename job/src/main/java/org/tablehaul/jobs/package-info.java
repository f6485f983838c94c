/** The per-table jobs of the commands, with one subpackage for each command, and the selection of tables. */
@NullMarked
package org.tablehaul.jobs;

import org.jspecify.annotations.NullMarked;
