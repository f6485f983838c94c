package org.tablehaul.client.http;

import java.util.Optional;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;

/** A buffered response whose connection has been returned to the pool. */
record TableResponse(HttpResponse head, ResponseBody body) implements AutoCloseable {
    int getStatus() {
        return head.getCode();
    }

    Optional<String> findHeader(String name) {
        return Optional.ofNullable(head.getFirstHeader(name)).map(Header::getValue);
    }

    @Override
    public void close() {
        body.close();
    }
}
