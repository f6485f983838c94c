package org.tablehaul.e2e.export;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.tablehaul.azurite.Azurite;
import org.tablehaul.azurite.SdkTableClient;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.testing.DuckDb;
import org.tablehaul.testing.EdgeCaseEntities;
import org.tablehaul.testing.Snapshots;

/** The Azure SDK writes the table and DuckDB reads the snapshot, so the export is the only project code in the path. */
class IndependentClientExportTest extends CommandTest {
    private void assertExportsExactly(String connectionString, List<Entity> entities) {
        String tableName = Azurite.createUniqueName("Values");
        new SdkTableClient(connectionString).writeEntities(tableName, entities);

        cli.setVariable("AZURE_STORAGE_CONNECTION_STRING", connectionString);
        cli.run("export", tableName, "--to", backupRoot, "--page-size", 7, "--checkpoint-every", "0s")
                .assertExitCode(0);

        Path snapshot = Snapshots.getOnlySnapshot(backupRoot.resolve(tableName));
        assertThat(DuckDb.readEntities(
                        snapshot.resolve("*.parquet"),
                        Snapshots.readManifest(snapshot).columns()))
                .map(Entity::withoutTimestamp)
                .containsExactlyInAnyOrderElementsOf(entities);
    }

    @Test
    void exportsEdgeCaseValuesFromAzurite() {
        assertExportsExactly(Azurite.getSharedInstance().getConnectionString(), EdgeCaseEntities.getAllEntities());
    }

    @Test
    void exportsEdgeCaseValuesFromTheSimulatedService() {
        assertExportsExactly(service.getConnectionString(), EdgeCaseEntities.getAllEntities());
    }
}
