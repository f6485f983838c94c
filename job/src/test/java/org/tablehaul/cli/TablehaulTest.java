package org.tablehaul.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.batch.StopSignal;
import org.tablehaul.cli.output.Console;
import org.tablehaul.cli.output.Stdout;

class TablehaulTest {
    private final OutputStream out = OutputStream.nullOutputStream();
    private final StringWriter err = new StringWriter();

    private int runCommandLine(String line) {
        return new Tablehaul(
                        Map.of(),
                        new Console(new Stdout(out, Stdout.Kind.FILE), new PrintWriter(err), false),
                        new StopSignal(),
                        Clock.systemUTC())
                .run(line.split(" "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"completion --json", "--help"})
    void aResultThatCannotBeWrittenIsAFailure(String line) throws IOException {
        out.close();

        assertThat(runCommandLine(line)).isEqualTo(1);
        assertThat(err.toString()).startsWith("error: cannot write the result to stdout");
    }

    @Test
    void aMistypedCommandGetsASuggestion() {
        assertThat(runCommandLine("exprot Orders --to backups")).isEqualTo(2);
        assertThat(err.toString()).startsWith("error: unknown command exprot. Did you mean export? See");
    }
}
