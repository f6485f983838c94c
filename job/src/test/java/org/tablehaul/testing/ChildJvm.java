package org.tablehaul.testing;

import java.nio.file.Path;
import java.util.List;
import org.tablehaul.cli.Main;

/**
 * Runs the command line in a child JVM, from the test class path and without the launcher.
 *
 * @param shellSetup shell commands that run first, such as {@code umask 000}
 * @param maxHeap the value of {@code -Xmx}
 */
public record ChildJvm(Cli cli, String shellSetup, String maxHeap) {
    public Cli.Result run(Object... arguments) {
        return cli.startProgram(
                        List.of("sh", "-c", shellSetup + "; exec \"$@\"", "sh"),
                        Path.of(System.getProperty("java.home"), "bin", "java"),
                        List.of("-Xmx" + maxHeap, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
                        List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()),
                        List.of(arguments))
                .awaitExit();
    }
}
