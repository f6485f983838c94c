/** File storage on local file systems and remote services, behind one interface. */
@NullMarked
package org.tablehaul.storage;

import org.jspecify.annotations.NullMarked;
