package org.tablehaul.storage.object;

import java.io.IOException;

/**
 * A permanent service error, to which the caller adds the address. It has no cause, because an SDK exception may quote
 * a signed request.
 */
public final class NonRetryableServiceException extends IOException {
    public NonRetryableServiceException(String reason) {
        super(reason);
    }
}
