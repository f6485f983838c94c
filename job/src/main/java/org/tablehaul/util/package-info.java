/** Utilities that only the command line module uses: error hints, formatting, globs and local files. */
@NullMarked
package org.tablehaul.util;

import org.jspecify.annotations.NullMarked;
