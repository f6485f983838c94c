package org.tablehaul.bench;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.testing.Cli;

/**
 * Compares this build, in alternating runs, with the build whose launcher path is in the variable BASELINE_LAUNCHER.
 */
final class BaselineBenchmarks {
    private static final int ROUND_COUNT = 5;

    private BaselineBenchmarks() {}

    static void runBenchmarks(BenchmarkHarness harness) {
        String baselineLauncher = System.getenv("BASELINE_LAUNCHER");
        if (baselineLauncher == null) {
            System.out.println("Skipped: set BASELINE_LAUNCHER to another build's bin/tablehaul.");
            return;
        }
        BenchmarkHarness.printHeader("Command", "Baseline, CPU s", "This build, CPU s", "Median ratio");
        for (int entityCount : List.of(1000, 2_000_000)) {
            SimulatedTable table =
                    harness.service.generateTable("Orders", KeyShape.DATES, EntityShape.TYPICAL, entityCount);
            compareExports(harness, Path.of(baselineLauncher), entityCount, List.of());
            compareExports(harness, Path.of(baselineLauncher), entityCount, List.of("--changes", "--full-every", 2));
            compareImports(harness, Path.of(baselineLauncher), table);
            harness.service.dropTable("Orders");
        }
    }

    /** Each measured round runs two exports, whose retention deletes the snapshots of the previous round. */
    private static void compareExports(
            BenchmarkHarness harness, Path baselineLauncher, int entityCount, List<Object> options) {
        ToDoubleFunction<Path> measureRound = launcher -> {
            String directoryName = getDirectoryName(launcher, entityCount, options);
            List<Object> command = List.of(
                    launcher,
                    "export",
                    "Orders",
                    "--to",
                    directoryName,
                    "--repository",
                    directoryName + "-repository",
                    "--keep",
                    1,
                    BenchmarkHarness.UNLIMITED_RATE_OPTIONS,
                    options);
            return (harness.measureProcess(command).cpuSeconds()
                            + harness.measureProcess(command).cpuSeconds())
                    / 2;
        };
        printComparison(
                String.format(
                        Locale.ROOT,
                        "export of %,d entities with retention%s",
                        entityCount,
                        options.isEmpty() ? "" : ", change sets"),
                baselineLauncher,
                measureRound);
    }

    /** Each build imports its own snapshot, since the baseline may not read a newer format. */
    private static void compareImports(BenchmarkHarness harness, Path baselineLauncher, SimulatedTable table) {
        ToDoubleFunction<Path> measureRound = launcher -> {
            String directoryName = getDirectoryName(launcher, table.size(), List.of());
            return harness.runAndVerifyLoad(
                            table,
                            () -> harness.measureProcess(
                                    launcher,
                                    "import",
                                    directoryName + "/Orders",
                                    "--table",
                                    BenchmarkHarness.SINK_TABLE,
                                    "--repository",
                                    "import-" + UUID.randomUUID(),
                                    BenchmarkHarness.UNLIMITED_RATE_OPTIONS))
                    .cpuSeconds();
        };
        printComparison(
                String.format(Locale.ROOT, "import of %,d entities", table.size()), baselineLauncher, measureRound);
    }

    private static String getDirectoryName(Path launcher, long entityCount, List<Object> options) {
        return (launcher.equals(Cli.LAUNCHER) ? "current-" : "baseline-") + entityCount + "-" + options.size();
    }

    /** Alternates the two builds. {@code measureRound} runs one launcher, and returns its CPU seconds. */
    private static void printComparison(String label, Path baselineLauncher, ToDoubleFunction<Path> measureRound) {
        // The first round is not measured, because an export has nothing to delete in it.
        var unusedBaselineSeconds = measureRound.applyAsDouble(baselineLauncher);
        var unusedCurrentSeconds = measureRound.applyAsDouble(Cli.LAUNCHER);
        double[] baselineSeconds = new double[ROUND_COUNT];
        double[] currentSeconds = new double[ROUND_COUNT];
        for (int round = 0; round < ROUND_COUNT; round++) {
            baselineSeconds[round] = measureRound.applyAsDouble(baselineLauncher);
            currentSeconds[round] = measureRound.applyAsDouble(Cli.LAUNCHER);
        }
        BenchmarkHarness.printRow(
                label,
                getMedian(Arrays.stream(baselineSeconds)),
                getMedian(Arrays.stream(currentSeconds)),
                getMedian(IntStream.range(0, ROUND_COUNT)
                        .mapToDouble(round -> currentSeconds[round] / baselineSeconds[round])));
    }

    private static double getMedian(DoubleStream values) {
        return values.sorted().toArray()[ROUND_COUNT / 2];
    }
}
