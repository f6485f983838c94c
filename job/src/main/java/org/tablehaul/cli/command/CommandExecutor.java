package org.tablehaul.cli.command;

import java.util.List;
import org.tablehaul.cli.config.Settings;
import org.tablehaul.cli.output.ExitStatus;

/** Parses and runs a command line within this process. */
public interface CommandExecutor {
    /** Runs {@code arguments}, and prints any failure instead of throwing it. */
    ExitStatus execute(List<String> arguments, Settings settings);
}
