package org.tablehaul.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The behaviour that the snapshot code requires of every store. */
abstract class StoreContract {
    Store store;

    abstract Store createStore();

    @BeforeEach
    void openStore() {
        store = createStore();
    }

    static byte[] toBytes(String text) {
        return text.getBytes(UTF_8);
    }

    static byte[] generateRandomBytes(int size) {
        byte[] content = new byte[size];
        new Random(size).nextBytes(content);
        return content;
    }

    static void writeFile(Store store, String path, byte[] content) throws IOException {
        try (PendingFile file = store.create(path)) {
            file.getOutputStream().write(content);
            file.commit();
        }
    }

    static byte[] readFile(Store store, String path) throws IOException {
        try (InputStream in = Channels.newInputStream(store.open(path))) {
            return in.readAllBytes();
        }
    }

    @Test
    void aNewLocationIsEmpty() throws IOException {
        store.delete("a");
        store.deleteDirectory("a");

        assertThat(store.list("")).isEmpty();
        assertThat(store.find("a")).isEmpty();
        assertThatThrownBy(() -> store.open("a/b")).isInstanceOf(NoSuchFileException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 256 << 10, (256 << 10) + 1, 4_500_000})
    void aWrittenAndMovedFileKeepsItsContent(int size) throws IOException {
        writeFile(store, "work/a.tmp", generateRandomBytes(size));
        store.moveIfAbsent("work/a.tmp", "done/a");

        assertThat(store.list("done")).containsExactly(new Store.Entry("a", size, false));
        assertThat(Arrays.mismatch(readFile(store, "done/a"), generateRandomBytes(size)))
                .isEqualTo(-1);
    }

    @Test
    void readsAtAnyPosition() throws IOException {
        byte[] content = generateRandomBytes(4_700_000);
        writeFile(store, "a", content);

        try (SeekableByteChannel channel = store.open("a")) {
            for (int position : new int[] {4_699_000, 0, 4_456_000, 262_000, 17}) {
                assertThat(Channels.newInputStream(channel.position(position)).readNBytes(1000))
                        .isEqualTo(Arrays.copyOfRange(content, position, position + 1000));
            }
            assertThat(channel.position(channel.size()).read(ByteBuffer.allocate(1)))
                    .isEqualTo(-1);
        }
    }

    @Test
    void anUncommittedFileIsDiscarded() throws IOException {
        try (PendingFile file = store.create("a")) {
            file.getOutputStream().write(generateRandomBytes(500_000));
        }

        assertThat(store.list("")).isEmpty();
    }

    @Test
    void onlyOneConcurrentWriterCreatesAFile() throws Exception {
        ExecutorService executor = Executors.newCachedThreadPool();
        List<Callable<String>> attempts = Stream.of("a", "b", "c", "d")
                .<Callable<String>>map(name -> () -> store.createIfAbsent("t/_owner", toBytes(name)) ? name : "")
                .toList();
        StringBuilder successfulNames = new StringBuilder();
        for (Future<String> result : executor.invokeAll(attempts)) {
            successfulNames.append(result.get());
        }
        executor.shutdown();

        assertThat(store.readText("t/_owner")).contains(successfulNames.toString());
        assertThat(store.createIfAbsent("t/_owner", toBytes(successfulNames.toString())))
                .isFalse();
        assertThat(store.list("t")).hasSize(1);
    }

    @Test
    void replaceOverwrites() throws IOException {
        store.replace("_latest", toBytes("old"));
        store.replace("_latest", toBytes("new"));

        assertThat(store.readText("_latest")).contains("new");
    }

    @Test
    void moveIfAbsentKeepsAnExistingTargetAndIsIdempotent() throws IOException {
        writeFile(store, "source", toBytes("new"));
        writeFile(store, "existing", toBytes("old"));

        store.moveIfAbsent("source", "existing");
        store.moveIfAbsent("missing", "existing");

        assertThat(store.readText("existing")).contains("old");
        assertThatThrownBy(() -> store.moveIfAbsent("missing", "unused")).isInstanceOf(NoSuchFileException.class);
        assertThat(store.find("unused")).isEmpty();
    }

    @Test
    void deleteKeepsANonEmptyDirectory() throws IOException {
        writeFile(store, "t/run/part", toBytes("x"));

        store.delete("t/run");
        store.delete("t");

        assertThat(store.readText("t/run/part")).contains("x");
        assertThat(store.find("t")).contains(new Store.Entry("t", 0, true));
        assertThat(store.find("t/run/part")).contains(new Store.Entry("part", 1, false));
        assertThat(store.list("t/run/part")).isEmpty();
    }

    @Test
    void deleteDirectoryKeepsSiblingsWithTheSamePrefix() throws IOException {
        for (String path : List.of("run/a", "run/deep/b", "run-2/a", "run.txt")) {
            writeFile(store, path, toBytes("x"));
        }

        store.deleteDirectory("run");

        assertThat(store.find("run/a")).isEmpty();
        assertThat(store.find("run/deep/b")).isEmpty();
        assertThat(store.list("")).contains(new Store.Entry("run-2", 0, true), new Store.Entry("run.txt", 1, false));
    }

    @Test
    void specialCharactersInNamesArePreserved() throws IOException {
        String name = "a b+c%20&d=$";
        writeFile(store, name + "/" + name, toBytes("x"));
        store.moveIfAbsent(name + "/" + name, "moved/" + name);

        assertThat(store.list("moved")).containsExactly(new Store.Entry(name, 1, false));
        assertThat(store.readText("moved/" + name)).contains("x");
    }

    @Test
    void walkReturnsEveryDescendantFileWithItsSize() throws IOException {
        writeFile(store, "a/one", generateRandomBytes(1));
        writeFile(store, "a/b/c/two", generateRandomBytes(2));
        writeFile(store, "ab/other", generateRandomBytes(3));
        Map<String, Long> sizes = new HashMap<>();

        store.walk(
                "a",
                entry ->
                        sizes.compute(entry.path(), (path, previousSize) -> entry.isDirectory() ? null : entry.size()));
        store.walk("missing", entry -> sizes.put(entry.path(), entry.size()));

        assertThat(sizes).isEqualTo(Map.of("one", 1L, "b/c/two", 2L));
    }
}
