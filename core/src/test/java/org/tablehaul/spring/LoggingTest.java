package org.tablehaul.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.batch.infrastructure.item.Chunk;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.Fault;
import org.tablehaul.sim.SimulatedService;

/** Runs a writer and a reader in a process with an SLF4J provider, and without Micrometer on its class path. */
class LoggingTest {
    private static final int ENTITY_COUNT = 20;

    @AutoClose
    private final SimulatedService service = SimulatedService.start();

    /** Writes one entity to each of {@value #ENTITY_COUNT} partitions, and reads the table. */
    static final class Application {
        public static void main(String[] arguments) {
            String connectionString = System.getenv("CONNECTION_STRING");
            TableItemWriter writer = new TableItemWriterBuilder()
                    .connectionString(connectionString)
                    .table("Orders")
                    .build();
            writer.open(new ExecutionContext());
            writer.write(new Chunk<>(IntStream.range(0, ENTITY_COUNT)
                    .mapToObj(index -> Entity.of("p" + index, "r"))
                    .toList()));
            writer.close();

            TableItemReader<Entity> reader = new TableItemReaderBuilder()
                    .name("orders")
                    .filter("RowKey eq 'r'")
                    .singleQuery()
                    .connectionString(connectionString)
                    .table("Orders")
                    .build();
            reader.open(new ExecutionContext());
            System.out.println("entities read: "
                    + Stream.generate(reader::read).takeWhile(Objects::nonNull).count());
            reader.close();
        }
    }

    private static String runApplication(String connectionString) throws IOException, InterruptedException {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.matches(".*micrometer-[^/]*jar"))
                .collect(Collectors.joining(File.pathSeparator));
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.log.org.tablehaul=debug",
                "-cp",
                classPath,
                Application.class.getName());
        builder.environment().put("CONNECTION_STRING", connectionString);
        Process process = builder.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    @Test
    void readerAndWriterEachLogOneWarningForManyRetriesWithoutTheSas() throws Exception {
        service.getFaults()
                .injectNext(10, Fault.BUSY, request -> request.getBodyText().contains("RowKey"))
                .injectNext(
                        2,
                        Fault.INTERNAL_ERROR,
                        request -> request.getQueryParameters().containsValue("RowKey eq 'r'"));
        String sas = service.createAccountSas("rwdlacu");

        String output = runApplication(service.getConnectionString(sas));

        assertThat(output.lines().filter(line -> line.contains(" WARN org.tablehaul.spring.")))
                .satisfiesExactly(
                        line -> assertThat(line).contains("TableItemWriter", "Orders", "throttled", "503 ServerBusy"),
                        line -> assertThat(line).contains("TableItemReader", "Orders", "500 InternalError"));
        assertThat(output)
                .contains("entities read: " + ENTITY_COUNT, "retries: 10, throttled: 10", "retries: 2, throttled: 0")
                .doesNotContain(sas.replaceFirst(".*sig=([^&]+).*", "$1"));
    }
}
