package org.tablehaul.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.testing.Cli;

class CatIT extends CommandTest {
    @Test
    void aClosedPipeExitsZeroAndAFullDiskIsAnError() {
        createOrdersTable(2_000_000);

        Cli.Result closedPipeResult = cli.startProgram(
                        "bash", "-c", "set -o pipefail; " + Cli.LAUNCHER + " cat Orders | head -n 2")
                .awaitExit()
                .assertExitCode(0);
        Cli.Result fullDiskResult = cli.startProgram("sh", "-c", Cli.LAUNCHER + " cat Orders > /dev/full")
                .awaitExit()
                .assertExitCode(1);

        assertThat(closedPipeResult.out()).hasLineCount(2);
        assertThat(closedPipeResult.err()).isEmpty();
        assertThat(fullDiskResult.err()).contains("cannot write to stdout");
        assertThat(service.getStatistics().getReturnedCount()).isLessThan(200_000);
    }
}
