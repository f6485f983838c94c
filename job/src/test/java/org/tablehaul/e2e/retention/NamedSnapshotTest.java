package org.tablehaul.e2e.retention;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.testing.Cli;

/** A snapshot with a {@code --run-id} is exempt from retention rules, unless its run has {@code --scheduled}. */
class NamedSnapshotTest extends CommandTest {
    @BeforeEach
    void createTable() {
        createOrdersTable(300);
    }

    @Test
    void retentionInTheConfigFileDoesNotDeleteANamedSnapshot() throws IOException {
        cli.setVariable(
                "TABLEHAUL_CONFIG",
                Files.writeString(home.resolve("conf"), "keep = 2\n").toString());
        Path auditSnapshot = exportNextDay("--run-id", "year-end-audit");
        exportNextDay("--run-id", "test1");

        Cli.Result lastResult = runOrdersExport("--run-id", "test2", "--quiet").assertExitCode(0);
        cli.run("prune", backupRoot).assertExitCode(0);

        assertThat(listOrdersSnapshots()).hasSize(3).contains(auditSnapshot);
        assertThat(lastResult.err()).contains("warning", "--scheduled");
    }

    @Test
    void scheduledSnapshotsExpireLikeThoseWithGeneratedIds() {
        Path namedSnapshot = exportNextDay("--run-id", "backup-2900");
        exportNextDay("--keep", 1);
        Path scheduledSnapshot = exportNextDay("--run-id", "backup-2901", "--scheduled", "--keep", 1);
        assertThat(listOrdersSnapshots()).containsExactlyInAnyOrder(namedSnapshot, scheduledSnapshot);

        exportNextDay("--run-id", "other-name", "--scheduled");
        Path generatedIdSnapshot = exportNextDay();
        cli.run("prune", backupRoot, "--keep", 1).assertExitCode(0);

        assertThat(listOrdersSnapshots()).containsExactlyInAnyOrder(namedSnapshot, generatedIdSnapshot);
    }

    @Test
    void onlyTheFlagMakesARunScheduled() throws IOException {
        cli.setVariable("TABLEHAUL_SCHEDULED", "true");
        Path configFile = Files.writeString(home.resolve("conf"), "scheduled = true\n[export]\nscheduled = true\n");

        Cli.Result result =
                runOrdersExport("--run-id", "audit", "--config", configFile).assertExitCode(0);
        exportNextDay("--keep", 1);

        assertThat(result.err()).contains("TABLEHAUL_SCHEDULED", "only as a flag");
        assertThat(listOrdersSnapshots()).hasSize(2);
    }

    @Test
    void anExplicitRunIdInTheGeneratedFormatIsRetainedAfterARestart() {
        List<Object> options = List.of("--run-id", "20261231T235959Z", "--retry-for", "0s");
        injectOutageAfter(0);
        runOrdersExport(options).assertExitCode(75);
        service.getFaults().clear();
        runOrdersExport(options).assertExitCode(0);

        exportNextDay("--keep", 1);

        assertThat(listOrdersSnapshots()).contains(backupRoot.resolve("Orders/20261231T235959Z"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void resumingARunByItsIdDoesNotExemptItsSnapshotFromRetention(boolean isScheduled) {
        List<Object> runIdOptions = isScheduled ? List.of("--run-id", "job-1", "--scheduled") : List.of();
        injectOutageAfter(2);
        String runId = runOrdersExport(
                        runIdOptions, "--page-size", 50, "--concurrency", 1, "--retry-for", "0s", "--json")
                .assertExitCode(75)
                .getFirstTable()
                .get("runId")
                .asText();
        service.getFaults().clear();
        cli.run("runs", "resume", runId).assertExitCode(0);

        Path newestSnapshot = exportNextDay("--keep", 1);

        assertThat(listOrdersSnapshots()).containsExactly(newestSnapshot);
    }

    @Test
    void aScheduledRunIdIsRetainedWhenReusedWithoutTheFlag() {
        exportNextDay("--run-id", "release", "--scheduled");
        exportNextDay("--keep", 1);
        Path namedSnapshot = exportNextDay("--run-id", "release");

        exportNextDay("--keep", 1);

        assertThat(listOrdersSnapshots()).hasSize(2).contains(namedSnapshot);
    }

    @Test
    void aRunWithoutAnIdDoesNotResumeAnInterruptedNamedRun() {
        injectOutageAfter(2);
        runOrdersExport("--run-id", "year-end", "--page-size", 50, "--concurrency", 1, "--retry-for", "0s")
                .assertExitCode(75);
        service.getFaults().clear();

        Path generatedIdSnapshot =
                getSnapshotDirectory(runOrdersExport("--keep", 1, "--json").assertExitCode(0));

        assertThat(listOrdersSnapshots())
                .containsExactly(generatedIdSnapshot)
                .doesNotContain(backupRoot.resolve("Orders/year-end"));
        assertThat(runOrdersExport("--run-id", "year-end").assertExitCode(0).err())
                .contains("resuming");
    }

    @Test
    void repeatingARunIdWarnsThatNoBackupWasMade() {
        assertThat(runOrdersExport("--run-id", "pre-deploy", "--quiet")
                        .assertExitCode(0)
                        .err())
                .isEmpty();
        advanceClock(Duration.ofDays(10).plusMinutes(1));

        assertThat(runOrdersExport("--run-id", "pre-deploy", "--quiet")
                        .assertExitCode(0)
                        .err())
                .contains("warning", "pre-deploy", "10d0h old", "--run-id");
    }
}
