/** Counters, stored JSON, checksums and other utilities that every layer of both modules may use. */
@NullMarked
package org.tablehaul.util;

import org.jspecify.annotations.NullMarked;
