/** The job that deletes a snapshot's entities from their table. */
@NullMarked
package org.tablehaul.jobs.purge;

import org.jspecify.annotations.NullMarked;
