/** The interfaces of part file formats. They operate on streams and channels, independently of the storage backend. */
@NullMarked
package org.tablehaul.format;

import org.jspecify.annotations.NullMarked;
