/** Reads entity files that have no manifest, from tablehaul or from other tools. */
@NullMarked
package org.tablehaul.input;

import org.jspecify.annotations.NullMarked;
