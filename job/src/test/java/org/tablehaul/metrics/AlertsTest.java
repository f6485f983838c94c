package org.tablehaul.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tablehaul.testing.Cli;

/** Tests the alert rules in config/prometheus against the test cases in the same directory. */
class AlertsTest {
    private static final Path ALERTS = Path.of("../config/prometheus/alerts.yaml");
    private static final Path CASES = ALERTS.resolveSibling("alerts-test.yaml").toAbsolutePath();

    private static List<String> findMatches(String regex, Path file) throws IOException {
        return Pattern.compile(regex)
                .matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    @Test
    void alertsUseOnlyPublishedMetrics() throws IOException {
        assertThat(findMatches("(tablehaul_\\w+)", ALERTS))
                .isNotEmpty()
                .isSubsetOf(Stream.of(Metric.values()).map(Metric::getFullName).toList());
    }

    @Test
    void eachAlertHasATestCaseInWhichItFires() throws IOException {
        assertThat(findMatches("alertname: (\\w+)\\s+exp_alerts", CASES))
                .hasSameElementsAs(findMatches("alert: (\\w+)", ALERTS));
    }

    @Test
    @Tag("servers")
    void alertsPassTheirPromtoolTestCases(@TempDir Path home) {
        new Cli(home, "")
                .startProgram("promtool", "test", "rules", CASES)
                .awaitExit()
                .assertExitCode(0);
    }
}
