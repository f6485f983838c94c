/** The exception type of the library. */
@NullMarked
package org.tablehaul.base;

import org.jspecify.annotations.NullMarked;
