package org.tablehaul.storage;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;
import org.tablehaul.testing.Await;
import org.tablehaul.util.Sleeper;

/** The directory, ports and processes of a test server, which are released when the JVM exits. */
final class ServerSandbox {
    private final Path path = Uncheck.get(() -> Files.createTempDirectory("server"));
    private final List<Process> processes = new CopyOnWriteArrayList<>();
    private final Set<Integer> ports = new HashSet<>();

    ServerSandbox() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            processes.forEach(process -> process.destroyForcibly().onExit().join());
            FileUtils.deleteQuietly(path.toFile());
        }));
    }

    Path getPath() {
        return path;
    }

    int findFreePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return ports.add(socket.getLocalPort()) ? socket.getLocalPort() : findFreePort();
        }
    }

    /** Starts {@code command} with an environment of only PATH and a temporary HOME. */
    Process startProcess(String... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(path.toFile())
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(path.resolve("log").toFile()));
        builder.environment().keySet().retainAll(Set.of("PATH"));
        builder.environment().put("HOME", path.toString());
        processes.add(builder.start());
        return processes.get(processes.size() - 1);
    }

    /** Waits until {@code probe} succeeds, and fails if one of {@code servers} exits. */
    void awaitReady(IORunnable probe, Process... servers) {
        Await.waitUntil("the server is ready", () -> {
            try {
                probe.run();
                return true;
            } catch (IOException e) {
                if (!Stream.of(servers).allMatch(Process::isAlive)) {
                    throw new IllegalStateException(
                            "the server exited:\n" + Uncheck.get(() -> Files.readString(path.resolve("log"))), e);
                }
                Sleeper.sleepMillis(200);
                return false;
            }
        });
    }
}
