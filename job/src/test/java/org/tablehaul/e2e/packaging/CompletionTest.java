package org.tablehaul.e2e.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tablehaul.testing.Cli;

class CompletionTest {
    @Test
    void bashCompletesCommandsAndOptions(@TempDir Path home) throws IOException {
        Cli cli = new Cli(home, "");
        Files.writeString(
                home.resolve("script"), cli.run("completion").assertExitCode(0).out());
        String script = """
                source ./script
                tab() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE="$*"; _complete_tablehaul; echo ${COMPREPLY[@]}; }
                tab tablehaul exp
                tab tablehaul import --on-c
                """;

        assertThat(cli.startProgram("bash", "-c", script)
                        .awaitExit()
                        .assertExitCode(0)
                        .out()
                        .lines())
                .containsExactly("export", "--on-conflict");
    }
}
