/** The service's JSON for entities. Internal: it may change in any release. */
@NullMarked
package org.tablehaul.client.json;

import org.jspecify.annotations.NullMarked;
