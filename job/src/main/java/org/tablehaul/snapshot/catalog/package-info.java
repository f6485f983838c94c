/** Lists, orders and selects the snapshots in a destination, without a job repository. */
@NullMarked
package org.tablehaul.snapshot.catalog;

import org.jspecify.annotations.NullMarked;
