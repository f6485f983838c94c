/** The snapshot format: its directory layout, manifest and part files. */
@NullMarked
package org.tablehaul.snapshot;

import org.jspecify.annotations.NullMarked;
