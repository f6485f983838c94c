/** Applies retention to the tables of a destination, independently of an export. */
@NullMarked
package org.tablehaul.jobs.prune;

import org.jspecify.annotations.NullMarked;
