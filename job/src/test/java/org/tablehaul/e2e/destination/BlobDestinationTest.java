package org.tablehaul.e2e.destination;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.tablehaul.azurite.Azurite;
import org.tablehaul.storage.FaultProxy;
import org.tablehaul.storage.StorageLocation;
import org.tablehaul.storage.TestStorageLocations;
import org.tablehaul.storage.TestStorageLocations.TestStorageLocation;
import org.tablehaul.testing.Cli;

class BlobDestinationTest extends DestinationContract {
    @Override
    TestStorageLocation createLocation() {
        return TestStorageLocations.createBlobLocation();
    }

    @Override
    TestStorageLocation createUnwritableLocation() {
        return location.withReplacement(Azurite.KEY, "AAAA");
    }

    @Test
    void aContainerRootIsAValidLocationWithEitherConnectionFileOption() throws IOException {
        String containerAddress =
                StorageLocation.parse(location.address()).getParent().address();
        Path connectionFile = Files.writeString(
                home.resolve("store"), Azurite.getSharedInstance().getConnectionString());
        cli.setVariable("TABLEHAUL_STORE_CONNECTION_STRING", "");

        cli.run("export", "Orders", "--to", containerAddress, "--store-connection-file", connectionFile)
                .assertExitCode(0);

        cli.run("verify", containerAddress, "--store-connection-file", connectionFile)
                .assertExitCode(0);
        String targetTable = Azurite.createUniqueName("Restored");
        cli.run(
                        "import",
                        containerAddress + "/Orders",
                        "--table",
                        targetTable,
                        "--dry-run",
                        "--connection-file",
                        connectionFile)
                .assertExitCode(0);
    }

    @Test
    void exportingASmallTableSendsABoundedNumberOfRequests() throws IOException {
        runOrdersExport().assertExitCode(0);
        runOrdersExport().assertExitCode(0);
        try (FaultProxy proxy = new FaultProxy(Azurite.getSharedInstance().getBlobEndpoint())) {
            proxy.wrapLocation(location).configureCli(cli);
            assertThat(runOrdersExport("--keep", 2, "--json")
                            .assertExitCode(0)
                            .getFirstTable()
                            .get("deletedSnapshots"))
                    .hasSize(1);
            assertThat(proxy.getRequestLines())
                    .filteredOn(requestLine -> requestLine.contains("Orders"))
                    .hasSizeLessThanOrEqualTo(19);
            assertThat(proxy.getRequestLines())
                    .as("requests for the root, which are made once for all tables")
                    .filteredOn(requestLine -> !requestLine.contains("Orders"))
                    .hasSizeLessThanOrEqualTo(10);
        }
    }

    @Test
    void aSasInALocationIsRejectedAndNotPrinted() {
        Cli.Result result = cli.run(
                "export", "Orders", "--to", Azurite.getSharedInstance().getBlobEndpoint() + "/box?sv=hush&sig=hush");

        assertThat(result.assertExitCode(2).err())
                .contains("must not contain a query")
                .doesNotContain("hush");
    }
}
