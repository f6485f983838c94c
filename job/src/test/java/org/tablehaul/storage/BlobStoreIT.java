package org.tablehaul.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import java.io.IOException;
import java.net.URI;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.tablehaul.azurite.Azurite;
import org.tablehaul.storage.TestStorageLocations.TestStorageLocation;

class BlobStoreIT extends ObjectStoreContract {
    @Override
    TestStorageLocation createLocation() {
        return TestStorageLocations.createBlobLocation();
    }

    @Override
    String getEndpoint() {
        return Azurite.getSharedInstance().getBlobEndpoint();
    }

    private TestStorageLocation createSasLocation(String permissions) {
        String sas = new BlobServiceClientBuilder()
                .connectionString(Azurite.getSharedInstance().getConnectionString())
                .buildClient()
                .getBlobContainerClient(URI.create(location.address()).getHost())
                .generateSas(new BlobServiceSasSignatureValues(
                        OffsetDateTime.now(ZoneOffset.UTC).plusDays(1), BlobContainerSasPermission.parse(permissions)));
        return location.withReplacement("AccountKey=" + Azurite.KEY, "SharedAccessSignature=" + sas);
    }

    @Test
    void serverSideCopyWorksWithAKeyOrASas() throws IOException {
        writeFile(store, "draft", toBytes("x"));

        faultyStore.moveIfAbsent("draft", "a");
        proxy.wrapLocation(createSasLocation("rwdl")).openStore().moveIfAbsent("draft", "b");

        assertThat(store.readText("a")).contains("x");
        assertThat(store.readText("b")).contains("x");
        // Azurite fetches the source through the proxy too.
        assertThat(proxy.getRequestLines())
                .filteredOn(line -> line.contains("comp=blocklist"))
                .hasSize(2);
    }

    @Test
    void aSourceThatTheServiceCannotFindIsDownloaded() throws IOException {
        writeFile(store, "draft", toBytes("x"));
        proxy.injectFault("comp=block", FaultProxy.Fault.SOURCE_NOT_VERIFIED);

        faultyStore.moveIfAbsent("draft", "a");

        assertThat(store.readText("a")).contains("x");
        assertThat(proxy.hasPendingFaults()).isFalse();
    }

    @Test
    void aWriteWithAReadOnlySasIsRejectedWithoutPrintingTheSas() throws IOException {
        writeFile(store, "a", toBytes("x"));
        Store readOnlyStore = createSasLocation("rl").openStore();

        assertThat(readOnlyStore.readText("a")).contains("x");
        assertThatThrownBy(() -> readOnlyStore.createIfAbsent("b", toBytes("x")))
                .isInstanceOf(NonRetryableStorageException.class)
                .hasMessageContaining("access is denied")
                .hasMessageNotContaining("sig=")
                .hasNoCause();
    }

    @Test
    void anEmulatorUrlResolvesToTheSameFiles() throws IOException {
        writeFile(store, "a b/c", toBytes("x"));
        String url = location.address().replace("az://", getEndpoint() + "/") + "/a%20b";

        assertThat(new TestStorageLocation(url, location.environment())
                        .openStore()
                        .readText("c"))
                .contains("x");
    }
}
