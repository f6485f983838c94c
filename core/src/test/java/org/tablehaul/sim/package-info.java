/** A simulated Table service over HTTP, with the documented and recorded behaviour of Azure that emulators lack. */
@NullMarked
package org.tablehaul.sim;

import org.jspecify.annotations.NullMarked;
