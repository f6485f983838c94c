/** Limits the request rate, the concurrency and the memory use. */
@NullMarked
package org.tablehaul.ratelimit;

import org.jspecify.annotations.NullMarked;
