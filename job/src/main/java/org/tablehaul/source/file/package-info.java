/** Input files as a source: finding them, and sorting their entities by key. */
@NullMarked
package org.tablehaul.source.file;

import org.jspecify.annotations.NullMarked;
