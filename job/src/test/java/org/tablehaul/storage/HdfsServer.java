package org.tablehaul.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/**
 * A NameNode and a DataNode on loopback, from the jars that the profile "servers" adds. One instance is shared within
 * the JVM.
 */
public final class HdfsServer {
    private static final String SERVER_PACKAGE = "org.apache.hadoop.hdfs.server.";
    private static HdfsServer sharedInstance;

    private final ServerSandbox sandbox = new ServerSandbox();
    private final int port = sandbox.findFreePort();

    private HdfsServer() throws IOException {
        writeConfigFile(
                "core-site.xml", "fs.defaultFS=hdfs://127.0.0.1:" + port, "hadoop.tmp.dir=" + sandbox.getPath());
        writeConfigFile(
                "hdfs-site.xml",
                "dfs.replication=1",
                "dfs.namenode.http-address=127.0.0.1:0",
                "dfs.datanode.address=127.0.0.1:0",
                "dfs.datanode.http.address=127.0.0.1:0",
                "dfs.datanode.ipc.address=127.0.0.1:0",
                "dfs.datanode.hostname=localhost");
        // The servers require their webapp directories, which are not in the jars.
        for (String webapp : List.of("hdfs", "datanode", "static")) {
            Files.createDirectories(sandbox.getPath().resolve("webapps").resolve(webapp));
        }
        Process formatProcess =
                startServer("namenode.NameNode", "-format").onExit().join();
        assertThat(formatProcess.exitValue())
                .as(Files.readString(sandbox.getPath().resolve("log")))
                .isZero();
        Process[] servers = {startServer("namenode.NameNode", "-regular"), startServer("datanode.DataNode", "-regular")
        };
        sandbox.awaitReady(() -> new Socket(InetAddress.getLoopbackAddress(), port).close(), servers);
        Store store = new TestStorageLocations.TestStorageLocation("hdfs:///", getEnvironment()).openStore();
        sandbox.awaitReady(() -> store.replace("ready", new byte[1]), servers);
    }

    public static synchronized HdfsServer getSharedInstance() {
        if (sharedInstance == null) {
            sharedInstance = Uncheck.get(HdfsServer::new);
        }
        return sharedInstance;
    }

    Map<String, String> getEnvironment() {
        return Map.of("HADOOP_CONF_DIR", sandbox.getPath().toString());
    }

    /** Sets the space quota of {@code address}. Each open file counts as a full block. */
    public void setSpaceQuota(String address, long quotaBytes) throws IOException {
        try (FileSystem fileSystem =
                FileSystem.newInstance(URI.create("hdfs://127.0.0.1:" + port), new Configuration())) {
            var directory = new org.apache.hadoop.fs.Path(URI.create(address).getPath());
            fileSystem.mkdirs(directory);
            fileSystem.setQuota(directory, Long.MAX_VALUE, quotaBytes);
        }
    }

    private void writeConfigFile(String file, String... settings) throws IOException {
        Files.writeString(
                sandbox.getPath().resolve(file),
                Stream.of(settings)
                        .map(setting -> "<property><name>" + setting.replaceFirst("=", "</name><value>")
                                + "</value></property>")
                        .collect(Collectors.joining("\n", "<configuration>", "</configuration>")));
    }

    private Process startServer(String serverClass, String option) throws IOException {
        return sandbox.startProcess(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + sandbox.getPath(),
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                sandbox.getPath() + File.pathSeparator + System.getProperty("java.class.path"),
                SERVER_PACKAGE + serverClass,
                option);
    }
}
