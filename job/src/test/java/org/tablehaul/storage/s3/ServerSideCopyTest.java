package org.tablehaul.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.tablehaul.storage.S3Server;
import org.tablehaul.storage.Store;
import org.tablehaul.storage.TestStorageLocations;

/** Tests the server-side copy, which is enabled only on AWS. */
@Tag("servers")
class ServerSideCopyTest {
    @Test
    void copiesWithinTheBucket() throws IOException {
        TestStorageLocations.TestStorageLocation location = TestStorageLocations.createS3Location();
        Store store = location.openStore();
        store.replace("a +%b", "content".getBytes(UTF_8));
        String prefix = URI.create(location.address()).getPath().substring(1) + "/";
        try (var client = S3Connection.open(
                S3Server.BUCKET, TestStorageLocations.createSettings(location.environment(), Duration.ZERO))) {
            S3Service service = new S3Service(client, S3Server.BUCKET, true);

            assertThat(service.tryServerSideCopy(prefix + "a +%b", prefix + "copy"))
                    .isTrue();
        }

        assertThat(store.readText("copy")).contains("content");
    }
}
