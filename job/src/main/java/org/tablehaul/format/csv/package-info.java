/** Parts as CSV in Storage Explorer's layout. */
@NullMarked
package org.tablehaul.format.csv;

import org.jspecify.annotations.NullMarked;
