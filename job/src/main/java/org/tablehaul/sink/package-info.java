/** The writers of a transfer step: to the part files of a snapshot, and to a live table. */
@NullMarked
package org.tablehaul.sink;

import org.jspecify.annotations.NullMarked;
