package org.tablehaul.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("servers")
class HdfsStoreTest extends StoreContract {
    @Override
    Store createStore() {
        return TestStorageLocations.createHdfsLocation().openStore();
    }

    /** A small file fails at its commit, and a large one while it is written. */
    @ParameterizedTest
    @ValueSource(ints = {1, 20 << 20})
    void aFailedWriteReportsItsCauseOnOneLineAndLeavesNoFile(int byteCount) throws IOException {
        TestStorageLocations.TestStorageLocation location = TestStorageLocations.createHdfsLocation();
        HdfsServer.getSharedInstance().setSpaceQuota(location.address(), 1);
        Store fullStore = location.openStore();

        assertThatIOException()
                .isThrownBy(() -> fullStore.replace("file", new byte[byteCount]))
                .withMessageContaining("quota")
                .withMessageNotContaining("\n");

        assertThat(fullStore.list("")).isEmpty();
    }
}
