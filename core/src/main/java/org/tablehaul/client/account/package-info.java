/** The endpoints and credentials of an account. */
@NullMarked
package org.tablehaul.client.account;

import org.jspecify.annotations.NullMarked;
