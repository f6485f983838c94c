/** The comparison of two sources, key by key. */
@NullMarked
package org.tablehaul.diff;

import org.jspecify.annotations.NullMarked;
