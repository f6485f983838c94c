package org.tablehaul.sim;

import java.time.Instant;
import java.util.UUID;
import org.tablehaul.sim.server.Reply;

/** An error response. A request hook may throw one to respond with any error. */
public final class ErrorResponseException extends RuntimeException {
    private final int status;
    private final String code;

    public ErrorResponseException(int status, String code, String message) {
        super(message, null, false, false);
        this.status = status;
        this.code = code;
    }

    public static ErrorResponseException createInvalidInput(String message) {
        return new ErrorResponseException(400, "InvalidInput", message);
    }

    static ErrorResponseException createKeysMissing() {
        return new ErrorResponseException(
                400, "PropertiesNeedValue", "The values are not specified for all properties in the entity.");
    }

    public static ErrorResponseException createNotFound() {
        return new ErrorResponseException(404, "ResourceNotFound", "The specified resource does not exist.");
    }

    public static ErrorResponseException createInternalError() {
        return new ErrorResponseException(
                500, "InternalError", "The server encountered an internal error. Please retry the request.");
    }

    public static ErrorResponseException createTimeout() {
        return new ErrorResponseException(
                500, "OperationTimedOut", "The operation could not be completed within the permitted time.");
    }

    public static ErrorResponseException createThrottled(boolean isCosmos) {
        return isCosmos
                ? new ErrorResponseException(
                        429,
                        "TooManyRequests",
                        "Request rate is large. More Request Units may be needed, so no changes were made.")
                : new ErrorResponseException(503, "ServerBusy", "Operations per second is over the account limit.");
    }

    /** Returns this error for the operation at {@code index} in a batch. */
    public ErrorResponseException withOperationIndex(int index) {
        return new ErrorResponseException(status, code, index + ":" + getMessage());
    }

    public Reply toResponse() {
        String text = getMessage() + "\nRequestId:" + UUID.randomUUID() + "\nTime:" + Instant.now();
        ByteBuilder body = new ByteBuilder()
                .add("{\"odata.error\":{\"code\":")
                .addQuoted(code)
                .add(",\"message\":{\"lang\":\"en-US\",\"value\":")
                .addQuoted(text)
                .add("}}}");
        return Reply.createJson(status, body).withHeader("x-ms-error-code", code);
    }
}
