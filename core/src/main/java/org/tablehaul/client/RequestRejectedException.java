package org.tablehaul.client;

import java.util.OptionalInt;
import org.tablehaul.base.Failure;

/** The service rejected a request with a non-retryable error. If it was a write, this attempt was not applied. */
public final class RequestRejectedException extends Failure {
    private final int httpStatus;
    private final String errorCode;
    private final OptionalInt failedOperationIndex;

    public RequestRejectedException(int httpStatus, String errorCode, String message) {
        this(httpStatus, errorCode, message, OptionalInt.empty());
    }

    private RequestRejectedException(
            int httpStatus, String errorCode, String message, OptionalInt failedOperationIndex) {
        super(Failure.Kind.PERMANENT, message, null);
        this.httpStatus = httpStatus;
        this.errorCode = errorCode;
        this.failedOperationIndex = failedOperationIndex;
    }

    public int getHttpStatus() {
        return httpStatus;
    }

    /** Returns the service's error code, such as "TableNotFound"; may be empty. */
    public String getErrorCode() {
        return errorCode;
    }

    /** Returns the index of the rejected write in its batch, if the service reported it. */
    public OptionalInt getFailedOperationIndex() {
        return failedOperationIndex;
    }

    public RequestRejectedException withFailedOperationIndex(int index) {
        return new RequestRejectedException(httpStatus, errorCode, getMessage(), OptionalInt.of(index));
    }
}
