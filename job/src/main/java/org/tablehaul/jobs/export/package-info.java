/** The export job. */
@NullMarked
package org.tablehaul.jobs.export;

import org.jspecify.annotations.NullMarked;
