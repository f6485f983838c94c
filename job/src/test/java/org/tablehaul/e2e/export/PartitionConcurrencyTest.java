package org.tablehaul.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;

/** The limit on concurrent requests to one partition, which protects the live application. */
class PartitionConcurrencyTest extends CommandTest {
    @Test
    void aPartitionGetsOneRequestAtATimeUnlessTheRateIsUnlimited() {
        service.generateTable("Orders", KeyShape.ONE_PARTITION, EntityShape.NARROW, 2000);
        service.getBehaviour()
                .latency(Duration.ofMillis(20), Duration.ZERO)
                .writeLatency(Duration.ofMillis(20), Duration.ZERO);

        runOrdersExport("--page-size", 50).assertExitCode(0);
        cli.run("import", getOrdersSnapshot(), "--table", "Gently").assertExitCode(0);
        cli.run("purge", getOrdersSnapshot(), "--yes").assertExitCode(0);
        assertThat(service.getStatistics().getMaxInFlight()).isOne();

        cli.run("import", getOrdersSnapshot(), "--table", "Hard", "--max-rate", "unlimited")
                .assertExitCode(0);
        assertThat(service.getStatistics().getMaxInFlight()).isGreaterThan(1);
    }
}
