package org.tablehaul.e2e.destination;

import org.junit.jupiter.api.Tag;
import org.tablehaul.storage.S3Server;
import org.tablehaul.storage.TestStorageLocations;
import org.tablehaul.storage.TestStorageLocations.TestStorageLocation;

@Tag("servers")
class S3DestinationTest extends DestinationContract {
    @Override
    TestStorageLocation createLocation() {
        return TestStorageLocations.createS3Location();
    }

    @Override
    TestStorageLocation createUnwritableLocation() {
        return location.withReplacement(S3Server.WRITER_KEY_ID, S3Server.READER_KEY_ID);
    }
}
