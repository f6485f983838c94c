/**
 * Reads a table in parallel, over key ranges that it discovers while it reads. The terms used here:
 * <ul>
 * <li>A <em>segment</em> is a key range that is being read, one request at a time.
 * <li>A <em>split</em> divides a segment's range in two, so that both halves are read concurrently.
 * <li>A <em>probe</em> queries the first key after a point, to test whether it is a useful split point.
 * <li>A <em>slice</em> is the part of a segment that one filtered query covers.
 * <li>A <em>sample</em> is a page of keys read without the user's filter, to measure their order and spacing.
 * </ul>
 */
@NullMarked
package org.tablehaul.scan;

import org.jspecify.annotations.NullMarked;
