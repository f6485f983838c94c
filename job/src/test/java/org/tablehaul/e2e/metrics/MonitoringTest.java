package org.tablehaul.e2e.metrics;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.sim.Fault;
import org.tablehaul.testing.Cli;
import org.tablehaul.testing.StubHttpServer;

class MonitoringTest extends CommandTest {
    private static final String LAST_SUCCESS_METRIC = "table_last_success_timestamp_seconds";

    private Path getMetricsFile() {
        return home.resolve("tablehaul.prom");
    }

    private double readMetric(String name) throws IOException {
        List<String> lines = Files.readAllLines(getMetricsFile()).stream()
                .filter(line -> line.startsWith("tablehaul_" + name + "{"))
                .toList();
        assertThat(lines).as(name).hasSize(1);
        return Double.parseDouble(lines.get(0).replaceFirst(".* ", ""));
    }

    private static List<JsonNode> parseJsonLog(Cli.Result result) {
        return result.err()
                .lines()
                .map(line -> new Cli.Result(0, line, "").parseJson())
                .toList();
    }

    @Test
    void theMetricsFileMatchesTheSummary() throws IOException {
        createOrdersTable(300);
        service.getFaults().injectNext(2, Fault.BUSY, request -> !isClockRequest(request));
        JsonNode summary = runOrdersExport("--metrics-file", getMetricsFile(), "--json")
                .assertExitCode(0)
                .getFirstTable();
        assertThat(readMetric("table_entities")).isEqualTo(300);
        assertThat(readMetric("table_requests"))
                .isEqualTo(summary.get("requests").asDouble());
        assertThat(readMetric("table_throttled_requests")).isEqualTo(2);
        assertThat(readMetric("table_retries")).isEqualTo(2);
        assertThat(readMetric("table_running")).isZero();
        assertThat(readMetric("run_exit_code")).isZero();
        assertThat(getMetricsFile()).content().contains("command=\"export\",schedule=\"default\",table=\"Orders\"");
    }

    @Test
    void theLastSuccessTimestampIsKeptAfterTableAndRunFailures() throws IOException {
        createOrdersTable(10);
        cli.setVariable("TABLEHAUL_METRICS_FILE", getMetricsFile().toString());
        runOrdersExport().assertExitCode(0);
        double lastSuccessTime = readMetric(LAST_SUCCESS_METRIC);
        service.dropTable("Orders");
        runOrdersExport().assertExitCode(1);
        assertThat(readMetric("table_exit_code")).isOne();
        service.getFaults().setOutage(true);
        cli.run("export", "--all", "--to", backupRoot, "--retry-for", "0s").assertExitCode(75);
        assertThat(readMetric("run_exit_code")).isEqualTo(75);
        assertThat(readMetric(LAST_SUCCESS_METRIC)).isEqualTo(lastSuccessTime);
    }

    @Test
    void aPartialExportDoesNotOverwriteTheMetricsOfAFailedFullExport() throws IOException {
        cli.setVariable("TABLEHAUL_METRICS_FILE", getMetricsFile().toString());
        runOrdersExport().assertExitCode(1);
        createOrdersTable(10);
        runOrdersExport("--filter", "RowKey ge '1'").assertExitCode(0);
        runOrdersExport("--incremental", "Timestamp").assertExitCode(0);
        runOrdersExport("--select", "Total", "--metrics-name", "totals").assertExitCode(0);

        assertThat(Files.readAllLines(getMetricsFile()))
                .filteredOn(line -> line.startsWith("tablehaul_table_exit_code{"))
                .map(line -> line.replaceFirst(".*schedule=\"(\\w+)\".* (\\d).*", "$1 $2"))
                .containsExactlyInAnyOrder("default 1", "partial 0", "incremental 0", "totals 0");
    }

    @Test
    void aSnapshotThatWasAlreadyCompleteKeepsItsAge() throws IOException {
        createOrdersTable(10);
        runOrdersExport("--run-id", "old").assertExitCode(0);
        Path manifestFile = getOrdersSnapshot().resolve("_manifest.json");
        Files.writeString(
                manifestFile,
                Files.readString(manifestFile)
                        .replaceAll("(\"scan(Start|End)\" : \")[^\"]+", "$11970-01-02T00:00:00Z"));
        runOrdersExport("--run-id", "old", "--metrics-file", getMetricsFile()).assertExitCode(0);
        assertThat(readMetric(LAST_SUCCESS_METRIC)).isEqualTo(86_400);
    }

    @Test
    void theGatewayGetsAGroupForEachTableAndItsPasswordIsNotStored() throws IOException {
        createOrdersTable(10);
        try (StubHttpServer gateway = StubHttpServer.startHttp(request -> new StubHttpServer.StubResponse(200, ""))) {
            runOrdersExport("--pushgateway", gateway.getUrl().replace("//", "//me:hush%40hush@"))
                    .assertExitCode(0);
            assertThat(gateway.requests)
                    .allMatch(request -> request.method().equals("POST"))
                    .allMatch(request ->
                            "Basic bWU6aHVzaEBodXNo".equals(request.headers().getFirst("Authorization")))
                    .anySatisfy(request -> {
                        assertThat(request.uri().getPath())
                                .startsWith("/metrics/job/tablehaul/")
                                .endsWith("/table/Orders");
                        assertThat(request.body()).contains(LAST_SUCCESS_METRIC).doesNotContain("tablehaul_run_");
                    });
            gateway.requests.clear();
            service.dropTable("Orders");
            runOrdersExport("--pushgateway", gateway.getUrl()).assertExitCode(1);
            assertThat(gateway.requests)
                    .isNotEmpty()
                    .noneMatch(request -> request.body().contains(LAST_SUCCESS_METRIC));
        }
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(file).content(ISO_8859_1).doesNotContain("hush"));
        }
    }

    @Test
    void metricsThatCannotBeWrittenAreOnlyAWarning() throws IOException {
        createOrdersTable(10);
        Files.writeString(getMetricsFile(), "someone else's\n");
        try (StubHttpServer gateway = StubHttpServer.startHttp(request -> new StubHttpServer.StubResponse(500, ""))) {
            assertThat(runOrdersExport("--metrics-file", getMetricsFile(), "--pushgateway", gateway.getUrl())
                            .assertExitCode(0)
                            .err())
                    .contains(
                            "warning: cannot write metrics to " + getMetricsFile(),
                            gateway.getUrl() + ": the server returned 500");
        }
        assertThat(getMetricsFile()).hasContent("someone else's");
    }

    @Test
    void anInvalidGatewayUrlIsRejectedWithoutPrintingItsPassword() {
        assertThat(runOrdersExport("--pushgateway", "me:hush@127.0.0.1")
                        .assertExitCode(2)
                        .err())
                .contains("must look like")
                .doesNotContain("hush");
    }

    @Test
    void jsonLogsIncludePerTableStatistics() {
        createOrdersTable(10);
        assertThat(parseJsonLog(runOrdersExport("--log-format", "json").assertExitCode(0)))
                .last()
                .satisfies(line -> {
                    assertThat(line.get("time").asText()).matches("\\d{4}-.*Z");
                    assertThat(List.of("level", "table", "status", "entities"))
                            .map(name -> line.get(name).asText())
                            .containsExactly("info", "Orders", "done", "10");
                });
    }

    @Test
    void errorsAreLoggedAsJson() {
        assertThat(parseJsonLog(
                        runOrdersExport("--log-format", "json", "--verbose").assertExitCode(1)))
                .last()
                .matches(line -> line.get("level").asText().equals("error"))
                .matches(line -> line.path("table").asText().equals("Orders"))
                .matches(line -> line.has("trace"));

        cli.setVariable("TABLEHAUL_LOG_FORMAT", "json");
        assertThat(parseJsonLog(runOrdersExport("--colour").assertExitCode(2)))
                .singleElement()
                .matches(line -> line.get("message").asText().startsWith("unknown option"));
    }

    @Test
    void anUnreachableSinkIsReportedWithoutExceptionNames() {
        createOrdersTable(10);
        StubHttpServer closedEndpoint = StubHttpServer.startHttp(request -> new StubHttpServer.StubResponse(200, ""));
        String address = closedEndpoint.getUrl();
        closedEndpoint.close();

        assertThat(runOrdersExport("--metrics-file", home.resolve("absent/m.prom"), "--pushgateway", address)
                        .assertExitCode(0)
                        .err())
                .contains("no such file", "cannot connect")
                .doesNotContain("Exception");
    }
}
