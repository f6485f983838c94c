package org.tablehaul.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tablehaul.scan.FakeTable.createKey;
import static org.tablehaul.scan.FakeTable.formatZeroPadded;
import static org.tablehaul.scan.VirtualScan.collectKeys;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import org.tablehaul.client.Query;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.sim.KeyShape;
import org.tablehaul.util.Json;

/** A scan returns each entity exactly once, for any key set, page size and restart point. */
class ExactlyOnceTest {
    private static final List<String> KEY_FRAGMENTS =
            List.of("", "a", "b", "z", "0", "7", "'", "''", " ", "% +&", "é", "漢", "\uFF5E", "\uE000", "😀", "𠀀");

    @Property(tries = 60, seed = "1", shrinking = ShrinkingMode.OFF)
    void returnsEachEntityOnceInUtf16OrCodePointOrder(@ForAll long seed, @ForAll boolean isCodePointOrder) {
        Random random = new Random(seed);
        FakeTable table = FakeTable.createSorted(
                generateEdgeCaseKeys(random), isCodePointOrder ? FakeTable.CODE_POINTS : FakeTable.UTF_16);

        assertThat(scanWithRestarts(table, random)).noneMatch(ScannedPage::shouldDiscardEarlierPages);
    }

    @Property(tries = 20, seed = "3", shrinking = ShrinkingMode.OFF)
    void returnsEachEntityOnceFromAnUnorderedService(@ForAll long seed) {
        Random random = new Random(seed);
        List<EntityKey> keys = new ArrayList<>(FakeTable.createSorted(generateEdgeCaseKeys(random)).keys);
        Collections.shuffle(keys, random);

        scanWithRestarts(FakeTable.createUnsorted(keys), random);
    }

    @Property(tries = 30, seed = "4", shrinking = ShrinkingMode.OFF)
    @Tag("stress")
    void returnsEachEntityOnceWhenPartitionsAreInHashOrder(@ForAll long seed) {
        Random random = new Random(seed);
        List<Integer> partitions = new ArrayList<>(
                IntStream.range(0, 2 + random.nextInt(5)).boxed().toList());
        Collections.shuffle(partitions, random);
        List<EntityKey> keys = new ArrayList<>();
        for (int partition : partitions) {
            IntStream.range(0, 1 + random.nextInt(1500))
                    .forEach(row -> keys.add(createKey("p" + partition, formatZeroPadded(row))));
        }

        scanWithRestarts(FakeTable.createUnsorted(keys), random);
    }

    @Property(tries = 6, seed = "5", shrinking = ShrinkingMode.OFF)
    void returnsEachEntityOnceFromSeparatelySortedShards(@ForAll long seed) {
        Random random = new Random(seed);
        int shardCount = 2 + random.nextInt(3);
        List<EntityKey> keys = new ArrayList<>(FakeTable.of(KeyShape.GUID_PARTITIONS, 4000).keys);
        keys.sort(Comparator.comparingInt(key -> Math.floorMod(key.hashCode(), shardCount)));

        scanWithRestarts(FakeTable.createUnsorted(keys), random);
    }

    @Property(tries = 15, seed = "6", shrinking = ShrinkingMode.OFF)
    void emittedPagesAndRemainingRangesCoverEachKeyOnce(@ForAll long seed) {
        Random random = new Random(seed);
        FakeTable table = FakeTable.createSorted(generateEdgeCaseKeys(random));
        List<ScannedPage> pages = new VirtualScan(table, VirtualScan.CONCURRENCY_16)
                .runScan(new Query("T", "", List.of(), 10 + random.nextInt(40)), ScanPosition.createInitial())
                .pages;

        for (int consumedPageCount = 1; consumedPageCount <= pages.size(); consumedPageCount += 1 + random.nextInt(8)) {
            List<EntityKey> coveredKeys = collectKeys(pages.subList(0, consumedPageCount));
            List<Cursor> cursors = new ArrayList<>(
                    pages.get(consumedPageCount - 1).positionAfter().cursors());
            cursors.sort(Comparator.comparing(Cursor::from)
                    .thenComparing(cursor -> !cursor.from().equals(cursor.to())));
            for (int i = 0; i < cursors.size(); i++) {
                Cursor cursor = cursors.get(i);
                if (i + 1 < cursors.size()) {
                    assertThat(cursor.to())
                            .isLessThanOrEqualTo(cursors.get(i + 1).from());
                }
                table.keys.stream()
                        .filter(key -> key.compareTo(cursor.from()) >= 0)
                        .filter(key -> cursor.to() == null || key.compareTo(cursor.to()) < 0)
                        .forEach(coveredKeys::add);
            }
            Collections.sort(coveredKeys);
            assertThat(coveredKeys).isEqualTo(table.keys);
        }
    }

    @Property(tries = 60, seed = "7", shrinking = ShrinkingMode.OFF)
    @Tag("stress")
    void returnsEachMatchOnceWhenTheServiceTruncatesFilteredRequests(
            @ForAll long seed, @ForAll boolean isCodePointOrder) {
        Random random = new Random(seed);
        List<EntityKey> keys = Stream.generate(() -> generateEdgeCaseKeys(random))
                .limit(6)
                .flatMap(List::stream)
                .toList();
        FakeTable table = FakeTable.createSorted(keys, isCodePointOrder ? FakeTable.CODE_POINTS : FakeTable.UTF_16);
        table.maxScannedPerRequest = 20 + random.nextInt(400);

        assertThat(scanWithRestarts(table, "Flag eq 1", 0.005, random))
                .noneMatch(ScannedPage::shouldDiscardEarlierPages);
    }

    private static List<ScannedPage> scanWithRestarts(FakeTable table, Random random) {
        String filter = random.nextInt(3) == 0 ? "Flag eq 1" : "";
        return scanWithRestarts(table, filter, random.nextBoolean() ? 0.0001 : 0.005, random);
    }

    /**
     * Interrupts the scan at a random page up to three times, and resumes from the serialized position with new limits
     * and a new page size.
     */
    private static List<ScannedPage> scanWithRestarts(
            FakeTable table, String filter, double secondsPerNonMatchingEntity, Random random) {
        table.flagPredicate = key -> filter.isEmpty() || key.hashCode() % 7 == 0;
        if (random.nextBoolean()) {
            table.pageSizeMapper = size -> random.nextInt(size + 1);
        }
        List<ScannedPage> consumedPages = new ArrayList<>();
        ScanPosition position = ScanPosition.createInitial();
        for (int remainingRestarts = random.nextInt(4); !position.isFinished(); remainingRestarts--) {
            var limits = List.of(VirtualScan.CONCURRENCY_16, VirtualScan.ADAPTIVE_LIMITS, VirtualScan.DEFAULT_LIMITS)
                    .get(random.nextInt(3));
            int pageSize = List.of(1, 7, 30, 100, 1000).get(random.nextInt(table.keys.size() > 1000 ? 1 : 0, 5));
            VirtualScan scan = new VirtualScan(table, limits);
            scan.secondsPerNonMatchingEntity = secondsPerNonMatchingEntity;
            List<ScannedPage> pages = scan.runScan(new Query("T", filter, List.of(), pageSize), position).pages;
            consumedPages.addAll(remainingRestarts > 0 ? pages.subList(0, 1 + random.nextInt(pages.size())) : pages);
            position = Json.read(
                    Json.write(consumedPages.get(consumedPages.size() - 1).positionAfter()),
                    ScanPosition.class,
                    "the position");
        }
        assertThat(collectKeys(consumedPages).stream().sorted().toList())
                .isEqualTo(
                        table.keys.stream().filter(table.flagPredicate).sorted().toList());
        return consumedPages;
    }

    private static List<EntityKey> generateEdgeCaseKeys(Random random) {
        String prefix = generateText(random, 2);
        int partitionLength = random.nextInt(4);
        return IntStream.range(0, random.nextInt(900))
                .mapToObj(i -> createKey(prefix + generateText(random, partitionLength), generateText(random, 4)))
                .toList();
    }

    private static String generateText(Random random, int maxFragmentCount) {
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(maxFragmentCount + 1), 0, KEY_FRAGMENTS.size())
                .forEach(i -> text.append(KEY_FRAGMENTS.get(i)));
        return text.toString();
    }
}
