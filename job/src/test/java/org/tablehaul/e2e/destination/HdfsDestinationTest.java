package org.tablehaul.e2e.destination;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.tablehaul.storage.HdfsServer;
import org.tablehaul.storage.TestStorageLocations;
import org.tablehaul.storage.TestStorageLocations.TestStorageLocation;
import org.tablehaul.testing.Snapshots;

@Tag("servers")
class HdfsDestinationTest extends DestinationContract {
    @Override
    TestStorageLocation createLocation() {
        return TestStorageLocations.createHdfsLocation();
    }

    @Override
    TestStorageLocation createUnwritableLocation() throws IOException {
        location.openStore().replace("file", new byte[1]);
        return new TestStorageLocation(location.address() + "/file", location.environment());
    }

    @Test
    void anExceededQuotaIsReportedAndTheRunResumesWithALargerQuota() throws IOException {
        String runId = interruptExport();
        HdfsServer.getSharedInstance().setSpaceQuota(location.address(), 1);

        assertThat(runOrdersExport().assertExitCode(75).err()).contains("the disk is full at " + location.address());

        HdfsServer.getSharedInstance().setSpaceQuota(location.address(), 1L << 40);
        runOrdersExport().assertExitCode(0);
        Snapshots.assertContainsExactly(location.downloadTo(backupRoot).resolve("Orders/" + runId), table);
    }
}
