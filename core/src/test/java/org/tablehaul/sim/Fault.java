package org.tablehaul.sim;

/** A failure that can be injected into one request. */
public enum Fault {
    /** 500 InternalError; nothing is applied. */
    INTERNAL_ERROR,
    /** 500 OperationTimedOut; nothing is applied. */
    TIMED_OUT,
    /** 503 ServerBusy, or 429 from Cosmos DB; nothing is applied. */
    BUSY,
    /** The connection is reset with no reply; nothing is applied. */
    RESET,
    /** The status, the headers and half of the body, then the connection closes. A write is applied. */
    CUT_BODY,
    /** As CUT_BODY, but the connection stays open and sends no more data. */
    STALLED_BODY,
    /** Writes only: applied, then answered with 500. */
    APPLIED_THEN_ERROR,
    /** Writes only: applied, then the connection is reset. */
    APPLIED_THEN_DROPPED,
    /** Writes only: answered with 500, and applied later if its conditions hold then. */
    APPLIED_LATE,
    /** Batches only: a 202 response that contains a 500; nothing is applied. */
    INNER_ERROR,
    /** Batches only: a 202 response that contains a 503, or a 429 from Cosmos DB; nothing is applied. */
    INNER_BUSY;

    boolean isApplicableTo(Request request) {
        return switch (this) {
            case APPLIED_THEN_ERROR, APPLIED_THEN_DROPPED, APPLIED_LATE -> request.isWrite();
            case INNER_ERROR, INNER_BUSY -> request.getKind() == Request.Kind.BATCH;
            default -> true;
        };
    }
}
