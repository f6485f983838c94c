package org.tablehaul.storage;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** SeaweedFS, from {@code weed} on the PATH, on free loopback ports. One instance is shared within the JVM. */
public final class S3Server {
    public static final String BUCKET = "tablehaul";
    public static final String WRITER_KEY_ID = "writerkey";
    /** A key id that may read and list, with the same secret. */
    public static final String READER_KEY_ID = "readerkey";

    public static final String SECRET = "not-a-real-secret";

    private static final String IDENTITIES = """
            {"identities": [
              {"name": "writer", "credentials": [{"accessKey": "%s", "secretKey": "%3$s"}], "actions": ["Admin", "Read", "List", "Write"]},
              {"name": "reader", "credentials": [{"accessKey": "%2$s", "secretKey": "%3$s"}], "actions": ["Read", "List"]}]}
            """.formatted(WRITER_KEY_ID, READER_KEY_ID, SECRET);

    private static S3Server sharedInstance;

    private final int port;

    private S3Server() throws IOException {
        ServerSandbox sandbox = new ServerSandbox();
        port = sandbox.findFreePort();
        Files.writeString(sandbox.getPath().resolve("s3.json"), IDENTITIES);
        List<String> command = new ArrayList<>(List.of(
                "weed",
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=256",
                "-master.peers=none",
                "-master.electionTimeout=1s",
                "-volume.max=100",
                "-volume.minFreeSpace=0",
                "-filer.localSocket=filer.sock",
                "-s3",
                "-s3.config=s3.json",
                "-s3.ip.bind=127.0.0.1",
                "-s3.localSocket=s3.sock",
                "-s3.port.iceberg=0"));
        for (String component : List.of("master", "volume", "filer", "s3")) {
            command.add("-" + component + ".port=" + (component.equals("s3") ? port : sandbox.findFreePort()));
            int grpcPort = sandbox.findFreePort();
            command.add("-" + component + ".port.grpc=" + grpcPort);
            // No option moves these sockets.
            new File("/tmp/seaweedfs-" + component + "-grpc-" + grpcPort + ".sock").deleteOnExit();
        }
        Process serverProcess = sandbox.startProcess(command.toArray(String[]::new));
        // A request to a port that is not open yet would wait for the client's backoff.
        sandbox.awaitReady(() -> new Socket(InetAddress.getLoopbackAddress(), port).close(), serverProcess);
        sandbox.awaitReady(this::createBucket, serverProcess);
        Store store = new TestStorageLocations.TestStorageLocation("s3://" + BUCKET, getEnvironment()).openStore();
        sandbox.awaitReady(() -> store.replace("ready", new byte[1]), serverProcess);
    }

    /** Starts the server on first use. It stops when the JVM exits. */
    public static synchronized S3Server getSharedInstance() {
        if (sharedInstance == null) {
            sharedInstance = Uncheck.get(S3Server::new);
        }
        return sharedInstance;
    }

    public String getEndpoint() {
        return "http://127.0.0.1:" + port;
    }

    /** Returns explicit keys and a region, so that the SDK never runs its default provider chain. */
    public Map<String, String> getEnvironment() {
        return Map.of(
                "AWS_ENDPOINT_URL_S3",
                getEndpoint(),
                "AWS_REGION",
                "us-east-1",
                "AWS_ACCESS_KEY_ID",
                WRITER_KEY_ID,
                "AWS_SECRET_ACCESS_KEY",
                SECRET);
    }

    private void createBucket() throws IOException {
        try (S3Client client = S3Client.builder()
                .endpointOverride(URI.create(getEndpoint()))
                .forcePathStyle(true)
                .region(Region.US_EAST_1)
                .defaultsMode(DefaultsMode.STANDARD)
                .credentialsProvider(
                        StaticCredentialsProvider.create(AwsBasicCredentials.create(WRITER_KEY_ID, SECRET)))
                .build()) {
            if (client.listBuckets().buckets().isEmpty()) {
                client.createBucket(request -> request.bucket(BUCKET));
            }
        } catch (SdkException e) {
            throw new IOException(e);
        }
    }
}
