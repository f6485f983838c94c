package org.tablehaul.sim.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import org.tablehaul.sim.ByteBuilder;

/** An HTTP response, and how much of it is sent to the client. */
public final class Reply {
    enum Delivery {
        COMPLETE,
        TRUNCATED,
        STALLED,
        RESET
    }

    private static final int CHUNK_BYTES = 256 << 10;

    final int status;
    private final Map<String, String> headers = new LinkedHashMap<>();
    private final ByteBuilder body;
    private Delivery delivery = Delivery.COMPLETE;

    Reply(int status, ByteBuilder body) {
        this.status = status;
        this.body = body;
    }

    public static Reply createNoContent() {
        return new Reply(204, new ByteBuilder());
    }

    static Reply createReset() {
        return new Reply(0, new ByteBuilder()).withDelivery(Delivery.RESET);
    }

    public static Reply createJson(int status, ByteBuilder body) {
        return new Reply(status, body)
                .withHeader("Content-Type", "application/json;odata=minimalmetadata;streaming=true;charset=utf-8");
    }

    public Reply withHeader(String headerName, String value) {
        headers.put(headerName, value);
        return this;
    }

    /**
     * Sets the delivery mode. A response with an empty body cannot be truncated, so its connection is reset instead.
     */
    Reply withDelivery(Delivery mode) {
        delivery = body.size() == 0 ? Delivery.RESET : mode;
        return this;
    }

    Delivery getDelivery() {
        return delivery;
    }

    /** Formats the response as a part of a batch response. */
    String toBatchPart() {
        return formatHeaders() + "\r\n" + body;
    }

    private String formatHeaders() {
        String reasonPhrase = switch (status) {
            case 200 -> "OK";
            case 201 -> "Created";
            case 202 -> "Accepted";
            case 204 -> "No Content";
            case 400 -> "Bad Request";
            case 403 -> "Forbidden";
            case 404 -> "Not Found";
            case 409 -> "Conflict";
            case 412 -> "Precondition Failed";
            case 500 -> "Internal Server Error";
            case 503 -> "Service Unavailable";
            default -> "Error";
        };
        StringBuilder headerText = new StringBuilder("HTTP/1.1 " + status + " " + reasonPhrase + "\r\n");
        headers.forEach((name, value) ->
                headerText.append(name).append(": ").append(value).append("\r\n"));
        return headerText.toString();
    }

    /** Sends the response in chunks: only the first half of the body, unless the delivery mode is {@code COMPLETE}. */
    void send(OutputStream out) throws IOException {
        out.write((formatHeaders() + (status == 204 ? "Content-Length: 0" : "Transfer-Encoding: chunked") + "\r\n\r\n")
                .getBytes(ISO_8859_1));
        int end = delivery == Delivery.COMPLETE ? body.size() : body.size() / 2;
        for (int offset = 0; offset < end; offset += CHUNK_BYTES) {
            int length = Math.min(CHUNK_BYTES, end - offset);
            out.write((Integer.toHexString(length) + "\r\n").getBytes(ISO_8859_1));
            body.writeTo(out, offset, length);
            out.write("\r\n".getBytes(ISO_8859_1));
        }
        if (status != 204 && delivery == Delivery.COMPLETE) {
            out.write("0\r\n\r\n".getBytes(ISO_8859_1));
        }
        out.flush();
    }
}
