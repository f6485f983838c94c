/** Spring Batch item processors that filter, map and re-key blocks of entities from any source. */
@NullMarked
package org.tablehaul.source.processor;

import org.jspecify.annotations.NullMarked;
