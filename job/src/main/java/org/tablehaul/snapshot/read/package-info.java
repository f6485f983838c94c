/** The reader of snapshots and chains, and the entity selector that it pushes down into their parts. */
@NullMarked
package org.tablehaul.snapshot.read;

import org.jspecify.annotations.NullMarked;
