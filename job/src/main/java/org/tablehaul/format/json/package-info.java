/** Parts as JSON Lines, in the service's typed JSON. */
@NullMarked
package org.tablehaul.format.json;

import org.jspecify.annotations.NullMarked;
