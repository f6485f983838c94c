/** Parses a JSON file from any tool into named cells. */
@NullMarked
package org.tablehaul.input.json;

import org.jspecify.annotations.NullMarked;
