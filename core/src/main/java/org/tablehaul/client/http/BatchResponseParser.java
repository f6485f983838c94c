package org.tablehaul.client.http;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.tablehaul.base.Failure;
import org.tablehaul.client.RequestRejectedException;
import org.tablehaul.client.RetryableException;

/** Parses the response to a transaction, whose outer status is 202 whether or not it was applied. */
final class BatchResponseParser {
    private static final String LINE_START = "\nHTTP/1.";
    private static final String NO_CONTENT_LINE = "\nHTTP/1.1 204 ";
    private static final Pattern STATUS_LINE = Pattern.compile("\nHTTP/1\\.[01] (\\d{3})\\b");
    private static final Pattern INDEX = Pattern.compile("(\\d{1,3}):(.*)", Pattern.DOTALL);

    private BatchResponseParser() {}

    /**
     * Verifies that {@code body} has a success status for each of {@code writeCount} writes.
     *
     * @throws RequestRejectedException if one write was rejected, so that none was applied
     * @throws RetryableException if the result cannot be determined from the response
     */
    static void requireApplied(String body, int writeCount) {
        int successCount = 0;
        for (int offset = body.indexOf(LINE_START); offset >= 0; offset = body.indexOf(LINE_START, offset + 1)) {
            int status = body.startsWith(NO_CONTENT_LINE, offset) ? 204 : parseStatus(body, offset);
            if (status / 100 == 2) {
                successCount++;
            } else if (status >= 0) {
                throw createFailure(
                        ServiceError.parse(status, body.substring(Math.max(offset, body.indexOf('{', offset)))),
                        writeCount);
            }
        }
        if (successCount != writeCount) {
            throw new RetryableException(
                    RetryableException.Reason.BROKEN,
                    "the batch response has results for " + successCount + " of its " + writeCount + " writes");
        }
    }

    /** Returns the status code at {@code offset}, or -1 if no status line starts there. */
    private static int parseStatus(String body, int offset) {
        Matcher statusMatcher = STATUS_LINE.matcher(body).region(offset, body.length());
        return statusMatcher.lookingAt() ? Integer.parseInt(statusMatcher.group(1)) : -1;
    }

    private static Failure createFailure(ServiceError error, int writeCount) {
        Matcher indexMatcher = INDEX.matcher(error.text());
        if (!indexMatcher.matches()) {
            return error.toFailure(Duration.ZERO);
        }
        Failure failure =
                new ServiceError(error.status(), error.code(), indexMatcher.group(2)).toFailure(Duration.ZERO);
        int failedIndex = Integer.parseInt(indexMatcher.group(1));
        return failure instanceof RequestRejectedException rejection && failedIndex < writeCount
                ? rejection.withFailedOperationIndex(failedIndex)
                : failure;
    }
}
