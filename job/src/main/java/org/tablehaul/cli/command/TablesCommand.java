package org.tablehaul.cli.command;

import java.util.List;
import org.tablehaul.cli.option.AccountOptions;
import org.tablehaul.cli.output.Console;
import org.tablehaul.cli.output.ExitStatus;
import org.tablehaul.client.http.TableAccount;
import org.tablehaul.util.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "tables",
        header = "List the account's tables.",
        footer = {"", "Example:", "  tablehaul tables --json"})
public final class TablesCommand extends Subcommand {
    @Mixin
    AccountOptions accountOptions;

    TablesCommand(Console console) {
        super(console);
    }

    @Override
    public ExitStatus run() {
        try (TableAccount account = accountOptions.openAccount()) {
            List<String> tableNames = account.listTables(accountOptions.createRetryPolicy());
            if (isJsonOutput) {
                console.printResult(Json.write(tableNames));
            } else {
                tableNames.forEach(console::printResult);
            }
        }
        return ExitStatus.DONE;
    }
}
