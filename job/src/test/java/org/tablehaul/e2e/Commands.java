package org.tablehaul.e2e;

import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Clock;
import java.util.Map;
import org.tablehaul.batch.StopSignal;
import org.tablehaul.cli.Tablehaul;
import org.tablehaul.cli.output.Console;
import org.tablehaul.cli.output.Stdout;
import picocli.CommandLine;

/** Creates the command line parser, for tests that parse arguments without running a command. */
public final class Commands {
    private Commands() {}

    public static CommandLine createParser() {
        PrintWriter nullWriter = new PrintWriter(Writer.nullWriter());
        return new Tablehaul(
                        Map.of(),
                        new Console(new Stdout(OutputStream.nullOutputStream(), Stdout.Kind.FILE), nullWriter, false),
                        new StopSignal(),
                        Clock.systemUTC())
                .createCommandLine(option -> true);
    }
}
