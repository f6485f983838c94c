/** Azure Blob Storage and ADLS Gen2. */
@NullMarked
package org.tablehaul.storage.blob;

import org.jspecify.annotations.NullMarked;
