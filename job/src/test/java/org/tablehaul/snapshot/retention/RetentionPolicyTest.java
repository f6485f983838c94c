package org.tablehaul.snapshot.retention;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.snapshot.Naming;
import org.tablehaul.snapshot.RetentionMark;
import org.tablehaul.snapshot.catalog.SnapshotFixtures;

class RetentionPolicyTest {
    private static final RetentionPolicy KEEP_ONE = new RetentionPolicy(KeepRules.ofLast(1), false);
    private static final String KEY_TIME_PROPERTY = "RowKey:ticks";

    private final Set<String> corruptIds = new HashSet<>();
    private final List<String> verifiedIds = new ArrayList<>();

    private SnapshotFixtures fixtures;

    @BeforeEach
    void createTableDirectory(@TempDir Path root) {
        fixtures = new SnapshotFixtures(root);
    }

    /**
     * Returns the ids of the retained snapshots, oldest first, each with its retention reasons unless a rule keeps it.
     */
    private List<String> listRetainedSnapshots(RetentionPolicy policy) throws IOException {
        RetentionPolicy.RestoreCheck restoreCheck = entry -> {
            verifiedIds.add(entry.getId());
            return !corruptIds.contains(entry.getId());
        };
        List<String> retainedSnapshots = new ArrayList<>();
        for (RetentionPolicy.Decision decision :
                policy.evaluateSnapshots(fixtures.loadCatalog(), entry -> false, restoreCheck, SnapshotFixtures.NOW)) {
            if (decision.isRetained()) {
                retainedSnapshots.add(
                        0, decision.entry().getId() + (decision.isKeptByRule() ? "" : " " + decision.reasons()));
            }
        }
        return retainedSnapshots;
    }

    @Test
    void keepsTheNewestAndVerifiesNothingUnlessASnapshotIsToBeDeleted() throws IOException {
        fixtures.publishSnapshots("a", "b", "c");

        assertThat(listRetainedSnapshots(new RetentionPolicy(KeepRules.ofLast(3), false)))
                .containsExactly("a", "b", "c");
        assertThat(verifiedIds).isEmpty();
        assertThat(listRetainedSnapshots(new RetentionPolicy(KeepRules.ofLast(2), false)))
                .containsExactly("b", "c");
        assertThat(verifiedIds).containsExactly("c");
    }

    @Test
    void aDurationCountsFromTheNewestSnapshotAndNotFromNow() throws IOException {
        fixtures.publishSnapshots("a", "b", "c", "d");

        assertThat(listRetainedSnapshots(new RetentionPolicy(new KeepRules(0, Duration.ofDays(2), Map.of()), false)))
                .containsExactly("b", "c", "d");
    }

    @Test
    void aPeriodKeepsItsNewestSnapshot() throws IOException {
        for (String date : List.of("2040-01-31", "2040-02-01", "2040-02-29", "2040-03-01")) {
            fixtures.newBuilder(date)
                    .scanStart(Instant.parse(date + "T00:00:00Z"))
                    .publish();
        }

        assertThat(listRetainedSnapshots(new RetentionPolicy(
                        new KeepRules(0, Duration.ZERO, Map.of(KeepRules.Period.MONTHLY, 2)), false)))
                .containsExactly("2040-02-29", "2040-03-01");
    }

    @Test
    void eachFilterHasItsOwnCount() throws IOException {
        fixtures.publishSnapshots("unfiltered");
        fixtures.newBuilder("old").filter("Total gt 1").publish();
        fixtures.newBuilder("new").filter("Total gt 1").publish();

        assertThat(listRetainedSnapshots(KEEP_ONE)).containsExactly("unfiltered", "new");
    }

    @Test
    void pinnedPurgedAndNamedSnapshotsAreRetainedAndScheduledOnesAreNot() throws IOException {
        fixtures.publishSnapshots("pinned", "purged");
        fixtures.newBuilder("named").naming(Naming.NAMED).publish();
        fixtures.newBuilder("scheduled").naming(Naming.SCHEDULED).publish();
        fixtures.publishSnapshots("new");
        RetentionMark.PINNED.tryWrite(fixtures.table.getSnapshotDirectory("pinned"));
        RetentionMark.ONLY_COPY.tryWrite(fixtures.table.getSnapshotDirectory("purged"));

        assertThat(listRetainedSnapshots(KEEP_ONE))
                .containsExactly("pinned [PINNED]", "purged [PURGED]", "named [NAMED]", "new");
    }

    @Test
    void aCorruptReplacementRetainsOnlyTheLastRestorableSnapshot() throws IOException {
        fixtures.publishSnapshots("a", "b", "c");
        corruptIds.add("c");

        assertThat(listRetainedSnapshots(KEEP_ONE)).containsExactly("b [LAST_GOOD]", "c");
    }

    @Test
    void theAncestorsOfARetainedSnapshotAreRetained() throws IOException {
        fixtures.publishSnapshots("old", "base");
        fixtures.newBuilder("first").changeSetOf("base").publish();
        fixtures.newBuilder("second").changeSetOf("first").publish();

        assertThat(listRetainedSnapshots(KEEP_ONE)).containsExactly("base [CHAIN]", "first [CHAIN]", "second");
    }

    @Test
    void anIncrementOnAnOlderChainDoesNotReplaceAFullScan() throws IOException {
        fixtures.publishSnapshots("base", "full");
        fixtures.newBuilder("increment").incrementOf("base", KEY_TIME_PROPERTY).publish();

        assertThat(listRetainedSnapshots(KEEP_ONE)).containsExactly("base [CHAIN]", "full [CHAIN]", "increment");
    }

    @ParameterizedTest
    @CsvSource({"50,false,false", "49,false,true", "0,false,true", "0,true,false"})
    void aSnapshotIsRetainedIfOverHalfOfItsEntitiesAreLost(
            long entityCount, boolean isShrinkAllowed, boolean isRetained) throws IOException {
        fixtures.publishSnapshots("large");
        fixtures.newBuilder("small").entityCount(entityCount).publish();

        assertThat(listRetainedSnapshots(new RetentionPolicy(KeepRules.ofLast(1), isShrinkAllowed))
                        .contains("large [SHRINK]"))
                .isEqualTo(isRetained);
    }

    @ParameterizedTest
    @CsvSource({"Timestamp,5100,true", "Timestamp,6000,false", KEY_TIME_PROPERTY + ",5100,false"})
    void anOverestimatedReplacementDoesNotReleaseTheShrinkHold(
            String timeProperty, long entityCount, boolean isRetained) throws IOException {
        fixtures.newBuilder("large").entityCount(10_000).publish();
        fixtures.newBuilder("base").entityCount(1000).publish();
        fixtures.newBuilder("increment")
                .incrementOf("base", timeProperty)
                .entityCount(entityCount)
                .publish();

        assertThat(listRetainedSnapshots(KEEP_ONE).contains("large [SHRINK]")).isEqualTo(isRetained);
    }

    @ParameterizedTest
    @CsvSource({"Timestamp,true", KEY_TIME_PROPERTY + ",false"})
    void anUnderestimatedIncrementKeepsItsShrinkHold(String timeProperty, boolean isRetained) throws IOException {
        fixtures.publishSnapshots("base");
        fixtures.newBuilder("increment")
                .incrementOf("base", timeProperty)
                .entityCount(9800)
                .publish();
        fixtures.newBuilder("small").entityCount(5000).publish();

        assertThat(listRetainedSnapshots(KEEP_ONE).contains("increment [SHRINK]"))
                .isEqualTo(isRetained);
    }
}
