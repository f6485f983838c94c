package org.tablehaul.storage;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.tablehaul.azurite.Azurite;
import org.tablehaul.cli.config.Credentials;
import org.tablehaul.testing.Cli;

/** Creates empty storage locations on servers that the tests start on loopback. */
public final class TestStorageLocations {
    private TestStorageLocations() {}

    /** A location, and the environment variables that tablehaul needs to access it. */
    public record TestStorageLocation(String address, Map<String, String> environment) {
        public Store openStore() {
            return openStore(Duration.ofMinutes(1));
        }

        public Store openStore(Duration retryTimeout) {
            return new StoreFactory(createSettings(environment, retryTimeout)).open(StorageLocation.parse(address));
        }

        /** Sets the environment variables on {@code cli}. */
        public Cli configureCli(Cli cli) {
            environment.forEach(cli::setVariable);
            return cli;
        }

        /** Returns a copy in whose variables {@code text}, such as a key or a port, is replaced. */
        public TestStorageLocation withReplacement(String text, String replacement) {
            Map<String, String> newEnvironment = new HashMap<>(environment);
            newEnvironment.replaceAll((name, value) -> value.replace(text, replacement));
            return new TestStorageLocation(address, newEnvironment);
        }

        /** Copies all files of the location into the local {@code directory}. */
        public Path downloadTo(Path directory) {
            try {
                downloadDirectory(openStore(), "", directory);
                return directory;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Creates a location in an Azurite container that does not exist yet. */
    public static TestStorageLocation createBlobLocation() {
        return new TestStorageLocation(
                "az://" + Azurite.createUniqueName("store") + "/backups",
                Map.of(
                        "TABLEHAUL_STORE_CONNECTION_STRING",
                        Azurite.getSharedInstance().getConnectionString()));
    }

    /** Creates a location on SeaweedFS, for tests tagged "servers". */
    public static TestStorageLocation createS3Location() {
        return new TestStorageLocation(
                "s3://" + S3Server.BUCKET + "/" + Azurite.createUniqueName("store"),
                S3Server.getSharedInstance().getEnvironment());
    }

    /** Creates a location on HDFS, for tests tagged "servers". */
    public static TestStorageLocation createHdfsLocation() {
        return new TestStorageLocation(
                "hdfs:///" + Azurite.createUniqueName("store"),
                HdfsServer.getSharedInstance().getEnvironment());
    }

    /** Creates the settings that the command line derives from {@code environment}. */
    public static StoreSettings createSettings(Map<String, String> environment, Duration retryTimeout) {
        Credentials credentials = new Credentials(environment);
        return new StoreSettings(
                environment,
                () -> credentials.readVariable("TABLEHAUL_STORE_CONNECTION_STRING"),
                () -> credentials.readAzureVariables().findFirst(),
                retryTimeout,
                Duration.ofMinutes(1),
                () -> {});
    }

    private static void downloadDirectory(Store store, String path, Path directory) throws IOException {
        Files.createDirectories(directory);
        for (Store.Entry entry : store.list(path)) {
            String childPath = path.isEmpty() ? entry.name() : path + "/" + entry.name();
            if (entry.isDirectory()) {
                downloadDirectory(store, childPath, directory.resolve(entry.name()));
            } else {
                try (InputStream in = Channels.newInputStream(store.open(childPath))) {
                    Files.copy(in, directory.resolve(entry.name()), StandardCopyOption.REPLACE_EXISTING);
                }
            }
        }
    }
}
