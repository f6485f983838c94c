package org.tablehaul.snapshot.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tablehaul.snapshot.SnapshotInfo;

class ScanOverlapTest {
    private static final String KEY_TIME_PROPERTY = "RowKey:ticks";

    private SnapshotFixtures fixtures;

    @BeforeEach
    void publishBase(@TempDir Path root) throws IOException {
        fixtures = new SnapshotFixtures(root);
        fixtures.publishSnapshots("base");
    }

    private Optional<ScanOverlap> findOverlap() throws IOException {
        Catalog catalog = fixtures.loadCatalog();
        return ScanOverlap.find(catalog, catalog.getEntries().get(0).getInfo().spec());
    }

    @Test
    void anIncrementFromBeforeTheFullScanDoesNotOverlap() throws IOException {
        fixtures.newBuilder("increment").incrementOf("base", KEY_TIME_PROPERTY).publish();
        fixtures.publishSnapshots("full");

        assertThat(findOverlap()).isEmpty();
    }

    @Test
    void concurrentIncrementsOnOneFullScanDoNotOverlap() throws IOException {
        fixtures.newBuilder("first").incrementOf("base", KEY_TIME_PROPERTY).publish();
        fixtures.newBuilder("second")
                .incrementOf("base", KEY_TIME_PROPERTY)
                .sequence(2)
                .publish();

        assertThat(findOverlap()).isEmpty();
    }

    @Test
    void anIncrementThatBeganFirstButWasPublishedDuringTheFullScanOverlaps() throws IOException {
        fixtures.newBuilder("increment").incrementOf("base", KEY_TIME_PROPERTY).publish();
        fixtures.newBuilder("full").sequence(2).publish();

        ScanOverlap overlap = findOverlap().orElseThrow();

        assertThat(overlap.head().runId()).isEqualTo("full");
        assertThat(overlap.getTimeProperty()).hasToString(KEY_TIME_PROPERTY);
        assertThat(overlap.head().scanStart().minus(overlap.getLag()))
                .isEqualTo(overlap.increments().get(0).window().from());
    }

    @Test
    void incrementsByDifferentPropertiesAreCaughtUpByTimestamp() throws IOException {
        fixtures.publishSnapshots("full");
        fixtures.newBuilder("byKey").incrementOf("base", KEY_TIME_PROPERTY).publish();
        fixtures.newBuilder("byProperty").incrementOf("base", "Placed").publish();

        assertThat(findOverlap().orElseThrow().getTimeProperty().isTimestamp()).isTrue();
    }

    @Test
    void aCatchUpIncrementEndsTheOverlapUnlessAnotherCommitsDuringIt() throws IOException {
        fixtures.publishSnapshots("full");
        fixtures.newBuilder("increment").incrementOf("base", KEY_TIME_PROPERTY).publish();
        fixtures.newBuilder("catchUp").incrementOf("full", KEY_TIME_PROPERTY).publish();
        assertThat(findOverlap()).isEmpty();

        fixtures.newBuilder("late")
                .incrementOf("increment", KEY_TIME_PROPERTY)
                .sequence(4)
                .publish();

        assertThat(findOverlap().orElseThrow().increments())
                .map(SnapshotInfo::runId)
                .containsExactly("late");
    }
}
