package org.tablehaul.client.http;

import org.apache.hc.core5.http.HttpRequest;

/** Authenticates requests to the service. Called again for every attempt. */
interface Signer {
    /** Returns the query parameters to add to every URL; empty for none. */
    default String getQueryString() {
        return "";
    }

    /**
     * Adds headers to a request that is otherwise complete.
     *
     * @param resource the encoded path, followed by {@code ?comp=VALUE} if the request has that parameter
     */
    default void sign(HttpRequest request, String resource, String date) {}

    /**
     * Handles an authentication failure of {@code rejectedRequest}, and returns whether a renewed credential may
     * succeed.
     */
    default boolean tryRenewCredential(HttpRequest rejectedRequest) {
        return false;
    }

    /** Returns the key range to which the service silently restricts results; empty for the entire table. */
    default String getKeyRange() {
        return "";
    }

    /** Returns the troubleshooting hint for an authentication or authorization error. */
    String getErrorHint();
}
