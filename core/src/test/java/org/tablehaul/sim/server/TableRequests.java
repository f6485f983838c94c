package org.tablehaul.sim.server;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.Account;
import org.tablehaul.sim.ByteBuilder;
import org.tablehaul.sim.ErrorResponseException;
import org.tablehaul.sim.Filter;
import org.tablehaul.sim.GeneratedEntities;
import org.tablehaul.sim.Limits;
import org.tablehaul.sim.Request;
import org.tablehaul.sim.ServiceClock;
import org.tablehaul.sim.SimulatedTable;

/** Lists, creates and deletes tables. */
final class TableRequests {
    private static final String TABLE_NAME = "TableName";

    private final Account account;

    TableRequests(Account account) {
        this.account = account;
    }

    Reply listTables(Request request) {
        Filter filter = FilterParser.parse(request.getQueryParameters().getOrDefault("$filter", ""));
        String resumeSortKey = account.tokens.readResumeTable(request);
        boolean shouldRepeatToken = account.behaviour.shouldRepeatTokens && ContinuationTokens.hasToken(request);
        int pageSize = shouldRepeatToken
                ? 0
                : Math.min(
                        account.behaviour.scanLimit, account.behaviour.selectPageSize(account.parsePageSize(request)));
        List<String> names = account.getTables().stream()
                .map(SimulatedTable::getName)
                .filter(name -> Account.toSortKey(name).compareTo(resumeSortKey) >= 0 && !name.startsWith("$"))
                .filter(name -> filter.matches(Map.of(TABLE_NAME, Value.ofString(name))::get))
                .toList();
        String itemsJson = names.stream()
                .limit(pageSize)
                .map(name -> "{" + formatTableNameMember(name) + "}")
                .collect(Collectors.joining(","));
        Reply reply = Reply.createJson(
                200,
                new ByteBuilder()
                        .add("{" + account.formatMetadata(request, "Tables") + ",\"value\":[" + itemsJson + "]}"));
        if (shouldRepeatToken) {
            ContinuationTokens.copyToken(request, reply);
        } else if (names.size() > pageSize) {
            account.tokens.addTableToken(
                    request, reply, Account.toSortKey(names.get(pageSize)), account.tokens.generateSerial(pageSize));
        }
        ServiceClock.sleepUntil(System.nanoTime() + account.behaviour.readLatency.computeNanos(0));
        return reply;
    }

    Reply createTable(Request request) {
        String name = EntityReader.readProperties(request.getBody())
                .getOrDefault(TABLE_NAME, Value.ofString(""))
                .content();
        Limits.checkTableName(name);
        if (account.behaviour.shouldRejectCreate()) {
            throw new ErrorResponseException(
                    409, "TableBeingDeleted", "The specified table is being deleted. Try operation later.");
        }
        account.createTable(name, GeneratedEntities.EMPTY, null);
        return request.shouldReturnContent()
                ? Reply.createJson(
                        201,
                        new ByteBuilder()
                                .add("{" + account.formatMetadata(request, "Tables/@Element") + ","
                                        + formatTableNameMember(name) + "}"))
                : Reply.createNoContent();
    }

    Reply deleteTable(Request request) {
        account.dropTable(request.getKeyPredicate().replaceAll("^\\('|'\\)$", ""));
        return Reply.createNoContent();
    }

    private static String formatTableNameMember(String name) {
        return new ByteBuilder().addQuoted(TABLE_NAME).add(':').addQuoted(name).toString();
    }
}
