package org.tablehaul.sim.server;

import org.tablehaul.entity.EntityKey;
import org.tablehaul.sim.Account;
import org.tablehaul.sim.Behaviour;
import org.tablehaul.sim.ByteBuilder;
import org.tablehaul.sim.ErrorResponseException;
import org.tablehaul.sim.Request;
import org.tablehaul.sim.Row;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.sim.Write;

/** Handles requests for a single entity. */
public final class EntityRequests {
    private final Account account;

    EntityRequests(Account account) {
        this.account = account;
    }

    Reply readEntity(Request request, Grant grant) {
        SimulatedTable table = account.requireTable(request.getTableName());
        EntityKey key = request.parseKey();
        return account.serveRequest(table, 1, RequestUnits.computeReadCost(1), account.behaviour.readLatency, () -> {
            account.statistics.scannedCount.incrementAndGet();
            Row row = table.findRow(key)
                    .filter(storedRow -> grant.range().contains(key))
                    .orElseThrow(ErrorResponseException::createNotFound);
            account.statistics.returnedCount.incrementAndGet();
            return createEntityResponse(200, account, request, row);
        });
    }

    Reply writeEntity(Request request, Grant grant, Behaviour.Latency latency) {
        Write write = new Write(account, request, grant);
        return account.serveRequest(
                write.table,
                1,
                RequestUnits.computeWriteCost(1),
                latency,
                () -> write.table.runWithWriteLock(() -> {
                    write.checkPreconditions();
                    return write.apply();
                }));
    }

    public static Reply createEntityResponse(int status, Account account, Request request, Row row) {
        ByteBuilder out = new ByteBuilder()
                .add("{" + account.formatMetadata(request, request.getTableName() + "/@Element") + ",");
        new EntityWriter(request, account.behaviour.isCosmos).writeEntity(row, out);
        return Reply.createJson(status, out.add('}')).withHeader("ETag", EntityWriter.formatEtag(row));
    }
}
