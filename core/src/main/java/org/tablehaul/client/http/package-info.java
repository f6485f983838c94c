/** The Table service over HTTP. */
@NullMarked
package org.tablehaul.client.http;

import org.jspecify.annotations.NullMarked;
