package org.tablehaul.storage;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.tablehaul.storage.TestStorageLocations.TestStorageLocation;

@Tag("servers")
class S3StoreTest extends ObjectStoreContract {
    @Override
    TestStorageLocation createLocation() {
        return TestStorageLocations.createS3Location();
    }

    @Override
    String getEndpoint() {
        return S3Server.getSharedInstance().getEndpoint();
    }

    @Test
    void aMissingBucketIsANonRetryableError() {
        Store missingBucketStore =
                new TestStorageLocation("s3a://no-such-bucket/x", location.environment()).openStore();

        assertThatThrownBy(() -> missingBucketStore.readText("a"))
                .isInstanceOf(NonRetryableStorageException.class)
                .hasMessageContaining("the bucket no-such-bucket does not exist");
    }
}
