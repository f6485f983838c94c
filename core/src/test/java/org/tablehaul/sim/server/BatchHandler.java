package org.tablehaul.sim.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.sim.Account;
import org.tablehaul.sim.Behaviour;
import org.tablehaul.sim.ByteBuilder;
import org.tablehaul.sim.ErrorResponseException;
import org.tablehaul.sim.Request;
import org.tablehaul.sim.Write;

/** Handles one entity-group transaction. */
final class BatchHandler {
    private static final Pattern BOUNDARY = Pattern.compile("multipart/mixed; *boundary=\"?([^\"\\s;]+)");
    private static final String BLANK_LINE = "\r\n\r\n";

    private final Account account;
    private final Behaviour behaviour;
    private final List<Request> operations;
    /** The index of the operation that an error refers to. */
    private int operationIndex;

    BatchHandler(Account account, Request request) {
        this.account = account;
        behaviour = account.behaviour;
        if (request.getBody().length > (behaviour.isCosmos ? 2_000_000 : 4 << 20)) {
            throw new ErrorResponseException(
                    413,
                    "RequestBodyTooLarge",
                    "The request body is too large and exceeds the maximum permissible limit.");
        }
        try {
            // ISO 8859-1 maps each byte to one char, so decoding is lossless.
            List<String> changesets =
                    splitMultipart(request.getHeader("Content-Type"), new String(request.getBody(), ISO_8859_1));
            requireCondition(changesets.size() == 1, "not exactly one changeset");
            String changeset = changesets.get(0);
            operations = splitMultipart(extractHeaders(changeset), extractBody(changeset)).stream()
                    .map(BatchHandler::parseOperation)
                    .toList();
            requireCondition(!operations.isEmpty(), "no operation");
        } catch (IllegalArgumentException e) {
            throw account.statistics.rejectViolation("InvalidInput", "a batch with " + e.getMessage());
        }
        if (behaviour.isCosmos && operations.stream().anyMatch(operation -> Write.hasMergeMethod(operation))) {
            throw ErrorResponseException.createInvalidInput("One of the input values is invalid.");
        }
    }

    Reply executeBatch(Grant grant, Behaviour.Latency latency) {
        List<Write> writes;
        try {
            writes = validateOperations(grant);
        } catch (ErrorResponseException error) {
            return createErrorResponse(error);
        }
        Write firstWrite = writes.get(0);
        return account.serveRequest(
                firstWrite.table,
                writes.size(),
                RequestUnits.computeWriteCost(writes.size()),
                latency,
                () -> firstWrite.table.runWithWriteLock(() -> commitWrites(writes)));
    }

    private List<Write> validateOperations(Grant grant) {
        if (operations.size() > 100) {
            throw account.statistics.rejectViolation(
                    "InvalidInput", "The batch request operation exceeds the maximum 100 changes per change set.");
        }
        List<Write> writes = new ArrayList<>();
        Set<EntityKey> keys = new HashSet<>();
        for (operationIndex = 0; operationIndex < operations.size(); operationIndex++) {
            Write write = new Write(account, operations.get(operationIndex), grant);
            writes.add(write);
            if (!write.table.equals(writes.get(0).table)
                    || !write.key.partitionKey().equals(writes.get(0).key.partitionKey())) {
                throw account.statistics.rejectViolation(
                        "CommandsInBatchActOnDifferentPartitions",
                        "All commands in a batch must operate on same entity group.");
            }
            if (!keys.add(write.key)) {
                throw account.statistics.rejectViolation(
                        "InvalidDuplicateRow", "The batch request contains multiple changes with same row key.");
            }
        }
        return writes;
    }

    private Reply commitWrites(List<Write> writes) {
        try {
            for (operationIndex = 0; operationIndex < writes.size(); operationIndex++) {
                writes.get(operationIndex).checkPreconditions();
            }
        } catch (ErrorResponseException error) {
            return createErrorResponse(error);
        }
        return createResponse(writes.stream().map(Write::apply).toList());
    }

    Reply createErrorResponse(ErrorResponseException error) {
        return createResponse(List.of((behaviour.reportsBatchIndexes && operations.size() > 1
                        ? error.withOperationIndex(operationIndex)
                        : error)
                .toResponse()));
    }

    private Reply createResponse(List<Reply> parts) {
        String lineEnd = behaviour.batchLineEnd;
        String batchBoundary = "batchresponse_" + UUID.randomUUID();
        String changesetBoundary = "changesetresponse_" + UUID.randomUUID();
        ByteBuilder out = new ByteBuilder()
                .add("--" + batchBoundary + lineEnd + "Content-Type: multipart/mixed; boundary=" + changesetBoundary
                        + lineEnd + lineEnd);
        String partHeader = "--" + changesetBoundary + lineEnd + "Content-Type: application/http" + lineEnd
                + "Content-Transfer-Encoding: binary" + lineEnd + lineEnd;
        for (Reply part : parts) {
            out.add(partHeader)
                    .add(part.withHeader("DataServiceVersion", "3.0;").toBatchPart())
                    .add(lineEnd);
        }
        out.add("--" + changesetBoundary + "--" + lineEnd + "--" + batchBoundary + "--" + lineEnd);
        return new Reply(202, out).withHeader("Content-Type", "multipart/mixed; boundary=" + batchBoundary);
    }

    /** Splits a multipart body. Each part starts with the line end before its headers. */
    private static List<String> splitMultipart(String contentType, String multipartBody) {
        Matcher boundaryMatcher = BOUNDARY.matcher(contentType);
        requireCondition(boundaryMatcher.find(), "no boundary");
        String delimiter = "\r\n--" + boundaryMatcher.group(1);
        String text = "\r\n" + multipartBody;
        List<String> parts = new ArrayList<>();
        int start = text.indexOf(delimiter);
        requireCondition(start >= 0, "no opening boundary");
        while (!text.startsWith("--", start + delimiter.length())) {
            int end = text.indexOf(delimiter, start + delimiter.length());
            requireCondition(end >= 0, "no closing boundary");
            parts.add(text.substring(start + delimiter.length(), end));
            start = end;
        }
        return parts;
    }

    private static Request parseOperation(String part) {
        String mimeHeaders = extractHeaders(part).toLowerCase(Locale.ROOT);
        requireCondition(
                mimeHeaders.contains("application/http") && mimeHeaders.contains("binary"),
                "a part that is not binary application/http");
        // If the request has no body, the CRLF that ends its blank line may have been consumed as part of the boundary
        // delimiter.
        String httpMessage = extractBody(part) + "\r\n";
        return Request.parse(
                extractHeaders(httpMessage), extractBody(httpMessage).getBytes(ISO_8859_1));
    }

    private static String extractHeaders(String message) {
        int blankLineIndex = message.indexOf(BLANK_LINE);
        requireCondition(blankLineIndex >= 0, "no blank line after its headers");
        return message.substring(0, blankLineIndex);
    }

    private static String extractBody(String message) {
        return message.substring(extractHeaders(message).length() + BLANK_LINE.length());
    }

    private static void requireCondition(boolean condition, String errorMessage) {
        if (!condition) {
            throw new IllegalArgumentException(errorMessage);
        }
    }
}
