package org.tablehaul.source.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tablehaul.base.Failure;
import org.tablehaul.batch.FakeJobContext;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.Value;
import org.tablehaul.format.Compression;
import org.tablehaul.format.parquet.ParquetFormat;
import org.tablehaul.input.InputFileFixtures;
import org.tablehaul.snapshot.read.EntitySelector;
import org.tablehaul.source.SplitRead;
import org.tablehaul.storage.LocalStore;
import org.tablehaul.write.OnConflict;

/** Staged entities are stored as the service's JSON, in which some property names are reserved. */
class StagedInputTest {
    @TempDir
    Path directory;

    private List<Entity> stageEntity(Map<String, Value> properties) throws IOException {
        InputFileFixtures.writePart(
                new ParquetFormat(Compression.NONE),
                List.of(InputFileFixtures.createEntity("p", "r", properties)),
                directory.resolve("in.parquet"));
        var file = new FileSource.InputFile(new LocalStore(directory), "in.parquet");
        try (SplitRead splitRead = FileSource.of(
                        "Orders", "in.parquet", List.of(file), InputFileFixtures.DEFAULTS, EntitySelector.ALL, Set.of())
                .openRestartableRead(OnConflict.FAIL, new FakeJobContext())) {
            return splitRead.openSplit(0, 0).next().orElseThrow().entities().entities();
        }
    }

    @Test
    void keepsAColumnWhoseNameStartsWithAnAtSign() throws IOException {
        assertThat(stageEntity(Map.of("@timestamp", Value.ofString("noon")))
                        .get(0)
                        .properties())
                .hasToString("{@timestamp=String noon}");
    }

    @Test
    void rejectsAColumnNamedLikeATypeAnnotation() {
        assertThatThrownBy(() ->
                        stageEntity(Map.of("N", Value.ofString("5"), "N@odata.type", Value.ofString("Edm.Int64"))))
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("in.parquet", "N@odata.type");
    }
}
