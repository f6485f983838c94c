package org.tablehaul.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.testing.ChildJvm;
import org.tablehaul.testing.Cli;

class FailedWriteTest extends CommandTest {
    @Test
    void aFailedStagingWriteReportsTheStagingDirectory() {
        createOrdersTable(20_000);
        Path stagingDirectory = home.resolve("drafts");

        // The file size limit of 4,096 blocks is above the size of the native libraries and below that of the part
        // file.
        Cli.Result result = new ChildJvm(cli, "ulimit -f 4096", "300m")
                .run(
                        "export",
                        "Orders",
                        "--to",
                        backupRoot,
                        "--append-only",
                        "--drafts",
                        stagingDirectory,
                        "--format",
                        "jsonl",
                        "--compression",
                        "none");

        assertThat(result.assertExitCode(75).err()).contains("cannot use " + stagingDirectory, "File too large");
    }
}
