/** Queries, pages and writes, and the retry policy for all requests. Internal: it may change in any release. */
@NullMarked
package org.tablehaul.client;

import org.jspecify.annotations.NullMarked;
