package org.tablehaul.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tablehaul.scan.FakeTable.createKey;
import static org.tablehaul.scan.FakeTable.formatZeroPadded;
import static org.tablehaul.scan.VirtualScan.CONCURRENCY_16;
import static org.tablehaul.scan.VirtualScan.DEFAULT_LIMITS;
import static org.tablehaul.scan.VirtualScan.assertScannedExactlyOnce;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.client.Query;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.sim.KeyShape;

/** Tests range splitting and rate limiting in virtual time, so that no result depends on the machine's speed. */
class ScanPlannerTest {
    private static final FakeTable LARGE_TABLE = FakeTable.of(KeyShape.TICK_PARTITIONS, 400_000);

    static {
        LARGE_TABLE.flagPredicate = key -> key.hashCode() % 1000 == 0;
    }

    @ParameterizedTest
    @EnumSource
    void splitsNearOptimallyAndReadsNoEntityTwice(KeyShape shape) {
        // 600 pages of 240 ms each. The page size, 65, is about 1/15 of the default.
        FakeTable table = FakeTable.of(shape, 600 * 65);
        VirtualScan scan = new VirtualScan(table, CONCURRENCY_16);
        scan.secondsPerEntity = 0.22 / 65;
        scan.runScan(createQuery("", 65), ScanPosition.createInitial());

        assertThat(scan.now).isLessThan(1.22 * 600 * 0.24 / 16);
        assertThat(scan.peakConcurrency).isEqualTo(16);
        assertThat(scan.scannedCount).isLessThanOrEqualTo(table.keys.size() + (long) scan.probeCount);
        assertScannedExactlyOnce(scan, table.keys);
    }

    @Test
    void reachesMaxConcurrencyWithinOneSecond() {
        VirtualScan scan = applyServiceLatency(new VirtualScan(LARGE_TABLE, VirtualScan.ADAPTIVE_LIMITS))
                .runScan();

        assertThat(scan.secondsToMaxConcurrency).isLessThan(1);
        assertThat(LARGE_TABLE.keys.size() / scan.now).isGreaterThan(150_000);
    }

    @Test
    void convergesToTheAccountRateLimitWithLittleThrottling() {
        VirtualScan scan = applyAccountRateLimit(new VirtualScan(LARGE_TABLE, VirtualScan.ADAPTIVE_LIMITS))
                .runScan();

        assertThat(LARGE_TABLE.keys.size() / scan.now).isGreaterThan(0.97 * 20_000);
        assertThat(scan.throttledCount).isBetween(1, scan.requestCount * 3 / 100);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "Flag eq 1"})
    void defaultLimitsApproachTheMaxRateUnthrottledWithOneRequestPerPartition(String filter) {
        VirtualScan scan = applyAccountRateLimit(new VirtualScan(LARGE_TABLE, DEFAULT_LIMITS))
                .runScan(createQuery(filter, 1000), ScanPosition.createInitial());

        assertThat(scan.throttledCount).isZero();
        assertThat(scan.peakPartitionConcurrency).isOne();
        assertThat(LARGE_TABLE.keys.size() / scan.now).isBetween(13_500.0, 16_200.0);
    }

    @Test
    void byDefaultReadsOnePartitionSerially() {
        assertThat(new VirtualScan(FakeTable.of(KeyShape.ONE_PARTITION_OF_GUIDS, 9000), DEFAULT_LIMITS)
                        .runScan()
                        .peakConcurrency)
                .isOne();
    }

    @Test
    void filteredSlicesStayLargeUnderHighLatency() {
        VirtualScan scan = new VirtualScan(LARGE_TABLE, DEFAULT_LIMITS);
        scan.secondsPerRequest = 3;

        assertThat(scan.runScan(createQuery("Flag eq 1", 1000), ScanPosition.createInitial()).requestCount)
                .isLessThan(300);
    }

    @Test
    void splitsUnderAFilterThatMatchesOnlyTheLastEntity() {
        FakeTable table = FakeTable.createSorted(LARGE_TABLE.keys);
        EntityKey lastKey = table.keys.get(table.keys.size() - 1);
        table.flagPredicate = lastKey::equals;

        VirtualScan unlimitedScan = new VirtualScan(table, CONCURRENCY_16)
                .runScan(createQuery("Flag eq 1", 1000), ScanPosition.createInitial());
        VirtualScan rateLimitedScan = applyAccountRateLimit(new VirtualScan(table, DEFAULT_LIMITS))
                .runScan(createQuery("Flag eq 1", 1000), ScanPosition.createInitial());

        assertScannedExactlyOnce(unlimitedScan, List.of(lastKey));
        assertThat(unlimitedScan.now)
                .as("the duration; 16 equal ranges take 2.5 s")
                .isLessThan(5);
        assertScannedExactlyOnce(rateLimitedScan, List.of(lastKey));
        assertThat(rateLimitedScan.throttledCount).isZero();
        assertThat(table.keys.size() / rateLimitedScan.now).isBetween(14_500.0, 16_200.0);
        assertThat(rateLimitedScan.pages).as("empty pages show progress").hasSizeGreaterThan(7);
    }

    @Test
    void aRestartKeepsTheProgressOfAFilterWithoutMatches() {
        FakeTable table = FakeTable.createSorted(LARGE_TABLE.keys);
        table.flagPredicate = key -> false;
        table.maxScannedPerRequest = 2000;
        Query query = createQuery("Flag eq 1", 1000);
        List<ScannedPage> pages =
                new VirtualScan(table, DEFAULT_LIMITS).runScan(query, ScanPosition.createInitial()).pages;

        List<ScanPosition> tokenOnlyPositions = pages.stream()
                .map(ScannedPage::positionAfter)
                .filter(position -> position.cursors().size() == 1
                        && position.cursors().get(0).open() != null)
                .toList();
        ScanPosition latestPosition = tokenOnlyPositions.get(tokenOnlyPositions.size() - 1);
        Cursor cursor = latestPosition.cursors().get(0);
        long remainingKeyCount = table.keys.stream()
                .filter(key -> key.compareTo(cursor.from()) >= 0)
                .count();

        assertThat(new VirtualScan(table, DEFAULT_LIMITS).runScan(query, latestPosition).scannedCount)
                .isLessThan(remainingKeyCount - 1000);
    }

    @Test
    void staysInsideTheKeyBoundsOfTheFilter() {
        List<EntityKey> keysInRange = LARGE_TABLE.keys.subList(90_000, 108_000);
        String filter = "(PartitionKey ge '%s' and Flag eq 1) and PartitionKey le '%s'"
                .formatted(
                        keysInRange.get(0).partitionKey(),
                        keysInRange.get(keysInRange.size() - 1).partitionKey());

        VirtualScan scan = new VirtualScan(LARGE_TABLE, CONCURRENCY_16)
                .runScan(createQuery(filter, 1000), ScanPosition.createInitial());

        assertScannedExactlyOnce(
                scan, keysInRange.stream().filter(LARGE_TABLE.flagPredicate).toList());
        assertThat(scan.peakConcurrency).isGreaterThan(4);
        assertThat(scan.scannedCount).isLessThan(keysInRange.size() * 4L / 3);
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 13, 15})
    void splitsOnlyIfRangeBoundsFitTheComparisonLimit(int comparisonCount) {
        FakeTable table = FakeTable.of(KeyShape.ONE_PARTITION, 9000);
        String filter = String.join(" and ", Collections.nCopies(comparisonCount, "Flag eq 1"));

        VirtualScan scan =
                new VirtualScan(table, CONCURRENCY_16).runScan(createQuery(filter, 1000), ScanPosition.createInitial());

        assertScannedExactlyOnce(scan, table.keys);
        assertThat(scan.peakConcurrency > 1).isEqualTo(comparisonCount == 12);
    }

    @ParameterizedTest
    @ValueSource(strings = {"x", "漢"})
    void readsKeysOfMaximumLength(String padding) {
        FakeTable table = FakeTable.createSorted(IntStream.range(0, 1500)
                .mapToObj(i -> createKey(
                        formatZeroPadded(i / 500) + padding.repeat(1020), formatZeroPadded(i) + padding.repeat(1020)))
                .toList());

        VirtualScan scan =
                new VirtualScan(table, CONCURRENCY_16).runScan(createQuery("", 100), ScanPosition.createInitial());

        assertScannedExactlyOnce(scan, table.keys);
        assertThat(scan.peakConcurrency > 1)
                .as("split, unless its URLs would be too long")
                .isEqualTo(padding.equals("x"));
    }

    @Test
    void rowKeyBoundsOfApostrophesFitTheUrlLengthLimit() {
        String quotes = "'".repeat(1020);
        FakeTable table = FakeTable.createSorted(IntStream.range(0, 1500)
                .mapToObj(i -> createKey(quotes, quotes + formatZeroPadded(i)))
                .toList());

        assertScannedExactlyOnce(
                new VirtualScan(table, CONCURRENCY_16).runScan(createQuery("", 100), ScanPosition.createInitial()),
                table.keys);
    }

    @Test
    void reducesThePageSizeForLargeEntitiesAndRestoresItWithoutLosingConcurrency() {
        FakeTable table = FakeTable.of(KeyShape.ONE_PARTITION, 60_000);
        table.jsonSizeFunction = key -> Long.parseLong(key.rowKey()) < 300 ? 3_000_000 : 470;

        VirtualScan scan = new VirtualScan(table, CONCURRENCY_16).runScan();

        assertScannedExactlyOnce(scan, table.keys);
        assertThat(scan.oversizedPageCount).isBetween(1, 16);
        assertThat(scan.peakConcurrency).isEqualTo(16);
        assertThat(scan.pages).anyMatch(page -> page.entities().size() > 600);
    }

    @Test
    void restartsWithSmallerPagesWhenAnUnorderedQueryExceedsTheMemoryBudget() {
        List<EntityKey> keys = IntStream.range(0, 1200)
                .mapToObj(i -> createKey(formatZeroPadded(2000 - i), ""))
                .toList();
        FakeTable table = FakeTable.createUnsorted(keys);
        table.jsonSizeFunction = key -> keys.indexOf(key) < 1000 ? 470 : 3_000_000;

        VirtualScan scan = new VirtualScan(table, CONCURRENCY_16).runScan();

        assertScannedExactlyOnce(scan, keys);
        assertThat(scan.pages)
                .filteredOn(ScannedPage::shouldDiscardEarlierPages)
                .hasSize(1);
    }

    private static Query createQuery(String filter, int pageSize) {
        return new Query("T", filter, List.of(), pageSize);
    }

    private static VirtualScan applyServiceLatency(VirtualScan scan) {
        scan.secondsPerRequest = 0.01;
        scan.secondsPerEntity = 0.00011;
        return scan;
    }

    private static VirtualScan applyAccountRateLimit(VirtualScan scan) {
        scan.accountRateLimit = 20_000;
        return applyServiceLatency(scan);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void splitsKeysThatMixEmojiWithHighBmpCharacters(boolean isCodePointOrder) {
        Random random = new Random(1);
        List<EntityKey> keys = IntStream.range(0, 600 * 65)
                .mapToObj(i -> Character.toString((i % 2 == 0 ? 0x1F600 : 0xFF21) + random.nextInt(58)))
                .map(firstCharacter ->
                        FakeTable.createKey(firstCharacter + FakeTable.formatZeroPadded(random.nextInt(10_000)), "r"))
                .toList();
        FakeTable table = FakeTable.createSorted(keys, isCodePointOrder ? FakeTable.CODE_POINTS : FakeTable.UTF_16);
        VirtualScan scan = new VirtualScan(table, CONCURRENCY_16);
        scan.secondsPerEntity = 0.22 / 65;
        scan.runScan(createQuery("", 65), ScanPosition.createInitial());

        assertThat(scan.now / (600 * 0.24 / 16))
                .as("the ratio of the duration to that of equal ranges")
                .isLessThan(1.3);
        assertScannedExactlyOnce(scan, table.keys);
    }
}
