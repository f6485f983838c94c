package org.tablehaul.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tablehaul.batch.Report;
import org.tablehaul.batch.TableJobResult;
import org.tablehaul.cli.output.ExitStatus;
import org.tablehaul.util.Counters;

class MetricsTest {
    private record FakeReport(long entities, Optional<Instant> time) implements Report {
        @Override
        public Optional<Instant> getEffectiveTime() {
            return time;
        }
    }

    @TempDir
    Path directory;

    private final List<String> warnings = new ArrayList<>();

    private Metrics startMetrics(Path file) {
        return new Metrics(
                new Metrics.Settings(Optional.of(file), Optional.empty(), Map.of("command", "c")),
                Map.of(),
                warnings::add);
    }

    private static Counters createCounters(int requestCount) {
        Counters counters = new Counters();
        counters.requestCount.set(requestCount);
        return counters;
    }

    private static TableJobResult<FakeReport> createResult(
            String table, int requestCount, Optional<Instant> effectiveTime) {
        return new TableJobResult<>(
                table,
                "run",
                Optional.of(new FakeReport(5, effectiveTime)),
                Optional.empty(),
                createCounters(requestCount),
                Duration.ofSeconds(1));
    }

    private void publishRun(Path file, TableJobResult<FakeReport> result) {
        Metrics metrics = startMetrics(file);
        metrics.onTableEnd(result, 0);
        metrics.onRunEnd(0);
    }

    @Test
    void anAlreadyCompleteJobKeepsItsSuccessTimeAndCounts() {
        Path file = directory.resolve("m.prom");
        Optional<Instant> pastTime = Optional.of(Instant.ofEpochSecond(1000));
        publishRun(file, createResult("Orders", 7, pastTime));
        publishRun(file, createResult("Orders", 0, pastTime));
        publishRun(file, createResult("Orders", 0, Optional.empty()));
        assertThat(file)
                .content()
                .contains(
                        "tablehaul_table_last_success_timestamp_seconds{command=\"c\",table=\"Orders\"} 1000.0\n",
                        "tablehaul_table_requests{command=\"c\",table=\"Orders\"} 7.0\n");
    }

    @Test
    void runsOfDifferentTablesShareAFileWithAnyTableName() {
        Path file = directory.resolve("m.prom");
        publishRun(file, createResult("a \"b\"}\n", 1, Optional.empty()));
        publishRun(file, createResult("Orders", 1, Optional.empty()));
        assertThat(warnings).isEmpty();
        assertThat(file)
                .content()
                .containsOnlyOnce("# TYPE tablehaul_table_entities gauge")
                .contains("table=\"a \\\"b\\\"}\\n\"", "table=\"Orders\"");
    }

    @Test
    void failedUpdatesArePublishedLaterWithTheRunningTables() throws IOException {
        Path file = directory.resolve("later/m.prom");
        Metrics metrics = startMetrics(file);
        metrics.onTableEnd(createResult("Small", 1, Optional.empty()), 0);
        metrics.onTableStart("Large", createCounters(3));
        metrics.publish();
        metrics.publish();
        assertThat(warnings).hasSize(1);
        Files.createDirectory(directory.resolve("later"));
        metrics.publish();
        assertThat(file)
                .content()
                .contains(
                        "success_timestamp_seconds{command=\"c\",table=\"Small\"}",
                        "running{command=\"c\",table=\"Large\"} 1.0");
        metrics.onRunEnd(ExitStatus.STOPPED.getCode());
        assertThat(file).content().contains("running{command=\"c\",table=\"Large\"} 0.0");
    }
}
