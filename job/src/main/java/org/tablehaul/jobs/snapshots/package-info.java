/** Lists the snapshots of a destination. */
@NullMarked
package org.tablehaul.jobs.snapshots;

import org.jspecify.annotations.NullMarked;
