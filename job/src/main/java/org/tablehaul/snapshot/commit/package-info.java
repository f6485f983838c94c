/** Stages the parts of a snapshot, and commits them atomically. */
@NullMarked
package org.tablehaul.snapshot.commit;

import org.jspecify.annotations.NullMarked;
