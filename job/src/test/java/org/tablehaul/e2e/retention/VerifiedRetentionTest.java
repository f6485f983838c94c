package org.tablehaul.e2e.retention;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.SimulatedTable;
import org.tablehaul.storage.FakeS3Bucket;
import org.tablehaul.testing.Cli;
import org.tablehaul.testing.Snapshots;

/** Retention keeps a restorable snapshot despite corruption and concurrent processes. */
class VerifiedRetentionTest extends CommandTest {
    /**
     * For every second storage request of one export's commit and retention, pauses that export at the request and
     * runs the other export during the pause.
     */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("stress")
    void aFullExportAndAChangeSetThatOverlapLeaveOnlyRestorableSnapshots(boolean shouldPauseChangeSet)
            throws IOException {
        SimulatedTable table = createOrdersTable(20);
        AtomicInteger requestsBeforePause = new AtomicInteger(Integer.MAX_VALUE);
        AtomicReference<Cli.Result> concurrentResult = new AtomicReference<>();
        Cli concurrentCli = new Cli(home.resolve("other-host"), service.getConnectionString());
        List<Object> command = List.of("export", "Orders", "--to", FakeS3Bucket.ADDRESS, "--keep", 1);
        AtomicBoolean isPublishing = new AtomicBoolean();
        BooleanSupplier pauseHook = () -> {
            isPublishing.compareAndSet(
                    false,
                    Snapshots.listFilesRecursively(backupRoot).stream().anyMatch(file -> file.endsWith("_publish")));
            if (isPublishing.get() && requestsBeforePause.decrementAndGet() == -1) {
                concurrentResult.set(concurrentCli.run(command, "--changes=" + !shouldPauseChangeSet));
            }
            return true;
        };
        try (FakeS3Bucket pausingBucket = new FakeS3Bucket(backupRoot, Instant::now, pauseHook);
                FakeS3Bucket directBucket = new FakeS3Bucket(backupRoot, Instant::now, () -> true)) {
            pausingBucket.configureCli(cli);
            directBucket.configureCli(concurrentCli);
            concurrentCli.run(command).assertExitCode(0);
            File initialStateDirectory = home.resolve("initial").toFile();
            FileUtils.copyDirectory(backupRoot.toFile(), initialStateDirectory);
            table.applyRandomChanges(1, 2, 1, 1);
            boolean wasPaused = true;
            for (int requestIndex = 0; wasPaused; requestIndex += 2) {
                FileUtils.cleanDirectory(backupRoot.toFile());
                FileUtils.copyDirectory(initialStateDirectory, backupRoot.toFile());
                isPublishing.set(false);
                requestsBeforePause.set(requestIndex);

                cli.run(command, "--changes=" + shouldPauseChangeSet).assertExitCode(0);

                wasPaused = requestsBeforePause.getAndSet(Integer.MAX_VALUE) < 0;
                concurrentResult.get().assertExitCode(0);
                cli.run("verify", backupRoot, "--all-snapshots").assertExitCode(0);
            }
        }
    }

    @Test
    @Tag("stress")
    void anIncrementOnACorruptChainReplacesNothing() {
        SimulatedTable table = createOrdersTable(20);
        Path intactSnapshot = exportNextDay();
        Path corruptSnapshot = exportNextDay();
        // An incremental export verifies at most 64 MiB of its parent chain, newest snapshot first.
        Random random = new Random(1);
        byte[] incompressibleBytes = new byte[60_000];
        for (int rowIndex = 0; rowIndex < 1200; rowIndex++) {
            random.nextBytes(incompressibleBytes);
            table.put(Entity.of("large", "" + rowIndex).with("Content", incompressibleBytes.clone()));
        }
        exportNextDay("--incremental", "Timestamp");
        Snapshots.flipBit(corruptSnapshot.resolve("part-00000.parquet"));
        table.listEntities().stream()
                .map(Entity::key)
                .filter(key -> key.partitionKey().equals("large"))
                .forEach(table::delete);
        advanceClock(Duration.ofDays(1));

        Cli.Result result =
                runOrdersExport("--incremental", "Timestamp", "--keep", 3).assertExitCode(0);

        assertThat(result.err()).contains(corruptSnapshot.getFileName().toString());
        assertThat(restoreEntities(backupRoot.resolve("Orders"))).isEqualTo(table.listEntities());
        cli.run("verify", intactSnapshot).assertExitCode(0);
    }

    @Test
    void aSnapshotThatIsCorruptedRightAfterItsCommitReplacesNothing() throws IOException {
        SimulatedTable table = createOrdersTable(20);
        Path firstSnapshot = exportNextDay();
        AtomicBoolean isPending = new AtomicBoolean(true);
        BooleanSupplier corruptionHook = () -> {
            listOrdersSnapshots().stream()
                    .filter(snapshot -> !snapshot.equals(firstSnapshot))
                    .map(snapshot -> snapshot.resolve("part-00000.parquet"))
                    .filter(partFile -> isPending.getAndSet(false))
                    .forEach(Snapshots::flipBit);
            return true;
        };
        try (FakeS3Bucket bucket = new FakeS3Bucket(backupRoot, Instant::now, corruptionHook)) {
            advanceClock(Duration.ofDays(1));
            bucket.configureCli(cli)
                    .run("export", "Orders", "--to", FakeS3Bucket.ADDRESS, "--keep", 1)
                    .assertExitCode(0);
        }

        assertThat(restoreEntities(firstSnapshot)).isEqualTo(table.listEntities());
        assertThat(restoreEntities(backupRoot.resolve("Orders"))).isEqualTo(table.listEntities());
    }

    @Test
    void aSuccessFileWrittenAfterTheDeletionIsNotASnapshot() throws IOException {
        createOrdersTable(20);
        Path deletedSnapshot = exportNextDay();
        exportNextDay("--keep", 1);
        Files.createFile(Files.createDirectory(deletedSnapshot).resolve("_SUCCESS"));

        cli.run("verify", backupRoot, "--all-snapshots").assertExitCode(0);
        exportNextDay("--keep", 1);

        assertThat(deletedSnapshot).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"99,0,true", "1,0,true", "99,10,false", "150,50,true"})
    void aSmallTableThatShrinksKeepsItsLastLargeSnapshot(
            int entityCount, int remainingCount, boolean isWarningExpected) {
        SimulatedTable table = createOrdersTable(entityCount);
        List<Entity> originalEntities = table.listEntities();
        Path largeSnapshot = exportNextDay("--keep", 2);
        originalEntities.stream().skip(remainingCount).map(Entity::key).forEach(table::delete);
        exportNextDay("--keep", 2);
        advanceClock(Duration.ofDays(1));

        Cli.Result result = runOrdersExport("--keep", 2, "--json", "--quiet").assertExitCode(0);

        assertThat(restoreEntities(largeSnapshot)).isEqualTo(originalEntities);
        assertThat(result.getFirstTable().get("shrunk").asBoolean()).isEqualTo(isWarningExpected);
        assertThat(result.err().contains("--allow-shrink")).isEqualTo(isWarningExpected);
    }
}
