package org.tablehaul.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import org.tablehaul.client.Query;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.testing.MalformedText;
import org.tablehaul.util.Json;

/** {@link FakeTable} fails an assertion if a filter contains a lone surrogate. */
class LoneSurrogateKeysTest {
    @Property(tries = 150, seed = "1", shrinking = ShrinkingMode.OFF)
    @Tag("stress")
    void returnsEachEntityOnceAcrossSplitsAndRestarts(
            @ForAll long seed, @ForAll boolean isCodePointOrder, @ForAll boolean isFiltered) {
        Random random = new Random(seed);
        int partitionFragmentCount = random.nextInt(4);
        FakeTable table = FakeTable.createSorted(
                Stream.generate(() -> new EntityKey(
                                MalformedText.generateText(random, partitionFragmentCount),
                                MalformedText.generateText(random, 4)))
                        .limit(2000)
                        .toList(),
                isCodePointOrder ? FakeTable.CODE_POINTS : FakeTable.UTF_16);
        table.flagPredicate = key -> !isFiltered || key.hashCode() % 7 == 0;
        table.maxScannedPerRequest = 20 + random.nextInt(400);

        List<ScannedPage> consumedPages = new ArrayList<>();
        ScanPosition position = ScanPosition.createInitial();
        for (int remainingRestarts = 3; !position.isFinished(); remainingRestarts--) {
            Query query = new Query("T", isFiltered ? "Flag eq 1" : "", List.of(), 5 + random.nextInt(60));
            VirtualScan scan = new VirtualScan(table, VirtualScan.CONCURRENCY_16);
            scan.secondsPerNonMatchingEntity = 0.005;
            List<ScannedPage> pages = scan.runScan(query, position).pages;
            consumedPages.addAll(remainingRestarts > 0 ? pages.subList(0, 1 + random.nextInt(pages.size())) : pages);
            byte[] serializedPosition = Json.write(
                            consumedPages.get(consumedPages.size() - 1).positionAfter())
                    .getBytes(UTF_8);
            position = Json.read(new String(serializedPosition, UTF_8), ScanPosition.class, "the position");
        }

        assertThat(consumedPages).noneMatch(ScannedPage::shouldDiscardEarlierPages);
        assertThat(VirtualScan.collectKeys(consumedPages).stream().sorted().toList())
                .isEqualTo(
                        table.keys.stream().filter(table.flagPredicate).sorted().toList());
    }
}
