package org.tablehaul.sim;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.tablehaul.entity.EdmType;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.server.EntityReader;
import org.tablehaul.sim.server.EntityRequests;
import org.tablehaul.sim.server.EntityWriter;
import org.tablehaul.sim.server.Grant;
import org.tablehaul.sim.server.Reply;

/** One insert, replace, merge or delete, alone or in a batch. */
public final class Write {
    private static final Value NEGATIVE_ZERO = Value.ofDouble(-0.0);

    public final SimulatedTable table;
    public final EntityKey key;
    private final Account account;
    private final Request request;
    private final Request.Kind kind;
    private final String ifMatch;
    private Map<String, Value> properties;

    /** Rejects a request that is invalid regardless of the table's contents. */
    public Write(Account account, Request request, Grant grant) {
        this.account = account;
        this.request = request;
        kind = request.getKind();
        ifMatch = request.getHeader("If-Match");
        if (!Set.of(Request.Kind.INSERT, Request.Kind.REPLACE, Request.Kind.MERGE, Request.Kind.DELETE)
                .contains(kind)) {
            throw account.statistics.rejectViolation("InvalidInput", "not a write: " + request);
        }
        if (account.behaviour.isCosmos && hasMergeMethod(request)) {
            throw new ErrorResponseException(
                    405, "MethodNotAllowed", "The requested method is not allowed on the specified resource.");
        }
        if (kind == Request.Kind.DELETE && ifMatch.isEmpty()) {
            throw account.statistics.rejectViolation("MissingRequiredHeader", "a delete without If-Match: " + request);
        }
        if (kind != Request.Kind.DELETE && !request.getHeader("Content-Type").startsWith("application/json")) {
            throw new ErrorResponseException(415, "AtomFormatNotSupported", "Atom format is not supported.");
        }
        grant.checkPermission(request);
        table = account.requireTable(request.getTableName());
        properties = kind == Request.Kind.DELETE ? new HashMap<>() : EntityReader.readProperties(request.getBody());
        key = kind == Request.Kind.INSERT
                ? new EntityKey(readKeyProperty(EntityKey.PARTITION_KEY), readKeyProperty(EntityKey.ROW_KEY))
                : request.parseKey();
        properties.keySet().removeIf(Entity::isSystemProperty);
        properties.replaceAll((name, value) -> value.equals(NEGATIVE_ZERO) ? Value.ofDouble(0) : value);
        grant.checkPermission(key);
        Limits.checkEntity(key, properties);
        if (account.behaviour.isCosmos) {
            Limits.checkForCosmos(key, properties);
        }
    }

    /** Cosmos DB is known to accept a merge only as a POST with X-HTTP-Method. */
    public static boolean hasMergeMethod(Request request) {
        return Set.of("MERGE", "PATCH").contains(request.getMethod());
    }

    private String readKeyProperty(String name) {
        Value value = properties.get(name);
        if (value == null || value.type() != EdmType.STRING) {
            throw ErrorResponseException.createKeysMissing();
        }
        return value.content();
    }

    /**
     * Rejects a write that conflicts with the stored entity. The table stays locked from this call to {@link
     * #apply()}.
     */
    public void checkPreconditions() {
        Optional<Row> existingRow = table.findRow(key);
        if (kind == Request.Kind.INSERT) {
            if (existingRow.isPresent()) {
                throw new ErrorResponseException(409, "EntityAlreadyExists", "The specified entity already exists.");
            }
        } else if (!ifMatch.isEmpty()) {
            String etag = EntityWriter.formatEtag(existingRow.orElseThrow(ErrorResponseException::createNotFound));
            if (!ifMatch.equals("*") && !ifMatch.equals(etag)) {
                throw new ErrorResponseException(
                        412,
                        "UpdateConditionNotSatisfied",
                        "The update condition specified in the request was not satisfied.");
            }
        }
        if (kind == Request.Kind.MERGE && existingRow.isPresent()) {
            Map<String, Value> mergedProperties = existingRow.get().getProperties();
            mergedProperties.putAll(properties);
            Limits.checkEntity(key, mergedProperties);
            properties = mergedProperties;
        }
    }

    public Reply apply() {
        if (kind == Request.Kind.DELETE) {
            table.delete(key);
            account.statistics.deletedCount.incrementAndGet();
            return Reply.createNoContent();
        }
        Row row = table.storeRow(key, properties, account.clock.generateTimestamp());
        account.statistics.writtenCount.incrementAndGet();
        return kind == Request.Kind.INSERT && request.shouldReturnContent()
                ? EntityRequests.createEntityResponse(201, account, request, row)
                : Reply.createNoContent().withHeader("ETag", EntityWriter.formatEtag(row));
    }
}
