/** Microsoft's emulator and client, as independent reference implementations. */
@NullMarked
package org.tablehaul.azurite;

import org.jspecify.annotations.NullMarked;
