package org.tablehaul.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.batch.infrastructure.item.ItemStreamReader;
import org.tablehaul.batch.FakeJobContext;
import org.tablehaul.batch.JobContext;
import org.tablehaul.batch.RunResources;
import org.tablehaul.client.RetryPolicy;
import org.tablehaul.client.account.ConnectionString;
import org.tablehaul.client.http.TableAccount;
import org.tablehaul.diff.SourceComparison;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.entity.filter.Filter;
import org.tablehaul.input.InputFileOptions;
import org.tablehaul.ratelimit.Limits;
import org.tablehaul.ratelimit.RequestScheduler;
import org.tablehaul.sim.SimulatedService;
import org.tablehaul.snapshot.TableDirectory;
import org.tablehaul.snapshot.compare.KeyJoin;
import org.tablehaul.snapshot.compare.Row;
import org.tablehaul.snapshot.read.EntitySelector;
import org.tablehaul.snapshot.read.RepeatableRead;
import org.tablehaul.source.SourceDescriptor.Kind;
import org.tablehaul.source.file.FileSource;
import org.tablehaul.storage.LocalStore;
import org.tablehaul.testing.Cli;
import org.tablehaul.testing.Snapshots;
import org.tablehaul.write.OnConflict;

/** The three kinds of source contain the same entities here, and must have the same behaviour. */
class EntitySourceContractTest {
    private static final int ENTITY_COUNT = 2500;

    @AutoClose
    final SimulatedService service = SimulatedService.start();

    @AutoClose
    TableAccount account;

    @TempDir
    Path directory;

    private final List<Entity> entities = IntStream.range(0, ENTITY_COUNT)
            .mapToObj(
                    index -> new Entity(new EntityKey("p" + index % 7, "r" + index), Map.of("N", Value.ofInt32(index))))
            .toList();

    private JobContext context;
    private Path snapshotDirectory;

    @BeforeEach
    void exportTable() {
        service.getOrCreateTable("Orders").putAll(entities);
        new Cli(directory, service.getConnectionString())
                .run("export", "Orders", "--to", directory.resolve("backups"))
                .assertExitCode(0);
        snapshotDirectory = Snapshots.getOnlySnapshot(directory.resolve("backups/Orders"));
        account = new TableAccount(
                ConnectionString.parse(service.getConnectionString(), "the test"),
                Map.of(),
                Duration.ofSeconds(60),
                Clock.systemUTC());
        context = new FakeJobContext(RunResources.of(
                new RequestScheduler(new Limits(OptionalInt.empty(), OptionalInt.empty())),
                new RetryPolicy(Duration.ZERO),
                Duration.ZERO,
                Clock.systemUTC(),
                () -> false));
    }

    private EntitySource createSource(Kind kind, String filterText) {
        Filter filter = Filter.parse(filterText);
        EntitySelector selector = EntitySelector.of(filter);
        return switch (kind) {
            case TABLE -> TableSource.of(new SourceTable(account, "Orders", 500), filter);
            case SNAPSHOT ->
                SnapshotSource.of(
                        "id",
                        "Orders",
                        new TableDirectory(new LocalStore(directory.resolve("backups")), "Orders")
                                .getSnapshotDirectory(
                                        snapshotDirectory.getFileName().toString()),
                        Optional.empty(),
                        selector);
            case FILES ->
                FileSource.of(
                        "Orders",
                        "files",
                        List.of(new FileSource.InputFile(new LocalStore(snapshotDirectory), "part-00000.parquet")),
                        InputFileOptions.DEFAULTS,
                        selector,
                        Set.of());
        };
    }

    private static List<EntityKey> listKeys(List<Entity> entities) {
        return entities.stream().map(Entity::key).sorted().toList();
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void onePassReturnsTheSelectedEntitiesUpToTheLimit(Kind kind) throws IOException {
        EntitySource source = createSource(kind, "N lt 100");
        List<Entity> allEntities = new ArrayList<>();
        List<Entity> limitedEntities = new ArrayList<>();

        source.forEachBlockOnce(
                Long.MAX_VALUE,
                context,
                block -> allEntities.addAll(block.entities().entities()));
        source.forEachBlockOnce(
                30, context, block -> limitedEntities.addAll(block.entities().entities()));

        assertThat(source.descriptor().kind()).isEqualTo(kind);
        assertThat(listKeys(allEntities)).isEqualTo(listKeys(entities.subList(0, 100)));
        assertThat(limitedEntities).hasSize(30).isSubsetOf(allEntities);
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aRestartedReaderReturnsExactlyTheEntitiesAfterItsCheckpoint(Kind kind) throws Exception {
        EntitySource source = createSource(kind, "");
        ExecutionContext checkpoint = new ExecutionContext();
        List<Entity> returnedEntities = new ArrayList<>();
        String fingerprint;
        try (RestartableRead restartableRead = source.openRestartableRead(OnConflict.FAIL, context)) {
            fingerprint = restartableRead.getFingerprint();
            ItemStreamReader<InputBlock> reader = restartableRead.createReader();
            reader.open(checkpoint);
            returnedEntities.addAll(reader.read().entities().entities());
            reader.update(checkpoint);
            reader.close();
        }
        assertThat(returnedEntities).isNotEmpty().hasSizeLessThan(ENTITY_COUNT);

        try (RestartableRead restartableRead = source.openRestartableRead(OnConflict.FAIL, context)) {
            assertThat(restartableRead.getFingerprint()).isEqualTo(fingerprint);
            List<Entity> entitiesBeforeCheckpoint = new ArrayList<>();
            restartableRead.readKeysBefore(checkpoint).orElseThrow().drainTo(block -> {
                entitiesBeforeCheckpoint.addAll(block.entities().entities());
                return true;
            });
            assertThat(listKeys(entitiesBeforeCheckpoint)).isEqualTo(listKeys(returnedEntities));

            ItemStreamReader<InputBlock> reader = restartableRead.createReader();
            reader.open(checkpoint);
            for (InputBlock block = reader.read(); block != null; block = reader.read()) {
                returnedEntities.addAll(block.entities().entities());
            }
            reader.close();
        }
        assertThat(listKeys(returnedEntities)).isEqualTo(listKeys(entities));
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aRepeatableReadIgnoresLaterWritesToTheTable(Kind kind) throws IOException {
        try (RepeatableRead repeatableRead = createSource(kind, "").openRepeatableRead(context)) {
            List<Entity> firstPassEntities = readAllRows(repeatableRead);
            service.getOrCreateTable("Orders").delete(entities.get(0).key());

            assertThat(readAllRows(repeatableRead)).hasSize(ENTITY_COUNT).isEqualTo(firstPassEntities);
        }
    }

    private static List<Entity> readAllRows(RepeatableRead repeatableRead) throws IOException {
        List<Entity> result = new ArrayList<>();
        repeatableRead.forEach(
                EntitySelector.ALL,
                rowNumber -> true,
                block -> result.addAll(block.entities().entities()));
        return result;
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void anyTwoSourcesCanBeCompared(Kind leftKind) throws IOException {
        service.getOrCreateTable("Orders")
                .put(new Entity(entities.get(1).key(), Map.of("N", Value.ofInt32(-1))))
                .delete(entities.get(0).key());
        for (Kind rightKind : Kind.values()) {
            List<String> differences = new ArrayList<>();
            KeyJoin.DifferenceListener recorder = new KeyJoin.DifferenceListener() {
                @Override
                public void onLeftOnly(Row left) {
                    differences.add("only left " + left.getKey().rowKey());
                }

                @Override
                public void onRightOnly(Row right) {
                    differences.add("only right " + right.getKey().rowKey());
                }

                @Override
                public void onMismatch(Row left, Row right) {
                    differences.add("different " + right.getKey().rowKey());
                }
            };

            SourceComparison.compare(createSource(leftKind, ""), createSource(rightKind, ""), recorder, context);

            List<String> expected = (leftKind == Kind.TABLE) == (rightKind == Kind.TABLE)
                    ? List.of()
                    : List.of("different r1", leftKind == Kind.TABLE ? "only right r0" : "only left r0");
            assertThat(differences)
                    .as("%s against %s", leftKind, rightKind)
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
    }
}
