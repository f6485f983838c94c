/** Keeps a Delta Lake table equal to the newest snapshot. Delta Kernel reads the log and writes its checkpoints. */
@NullMarked
package org.tablehaul.mirror.delta;

import org.jspecify.annotations.NullMarked;
