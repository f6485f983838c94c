/** Joins a snapshot with a later state of its table by key, in bounded memory. */
@NullMarked
package org.tablehaul.snapshot.compare;

import org.jspecify.annotations.NullMarked;
