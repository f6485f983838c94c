/** Formats entities as one stream, for terminals and other tools. */
@NullMarked
package org.tablehaul.jobs.cat;

import org.jspecify.annotations.NullMarked;
