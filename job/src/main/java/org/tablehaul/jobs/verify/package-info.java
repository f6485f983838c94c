/** Verifies snapshots, and compares them with live tables. */
@NullMarked
package org.tablehaul.jobs.verify;

import org.jspecify.annotations.NullMarked;
