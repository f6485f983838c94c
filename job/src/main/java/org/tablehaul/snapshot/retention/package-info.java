/** Decides which snapshots to delete, verifies their replacements, and deletes them. */
@NullMarked
package org.tablehaul.snapshot.retention;

import org.jspecify.annotations.NullMarked;
