package org.tablehaul.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.tablehaul.client.Query;
import org.tablehaul.client.RetryPolicy;
import org.tablehaul.client.account.ConnectionString;
import org.tablehaul.client.http.TableAccount;
import org.tablehaul.entity.Entity;
import org.tablehaul.ratelimit.MemoryBudget;
import org.tablehaul.ratelimit.RequestScheduler;
import org.tablehaul.sim.SimulatedService;
import org.tablehaul.util.Counters;

class LocalFilterTest {
    private static final Query QUERY =
            new Query("Orders", "Timestamp ge datetime'2001-01-01T00:00:00Z' and N ge 5", List.of(), 10);

    @AutoClose
    private final SimulatedService service = SimulatedService.start();

    private List<ScannedPage> scanAllPages(ScanPosition startPosition) {
        ConnectionString settings = ConnectionString.parse(service.getConnectionString(), "the test");
        List<ScannedPage> pages = new ArrayList<>();
        try (TableAccount account = new TableAccount(settings, Map.of(), Duration.ofSeconds(60), Clock.systemUTC());
                TableScan scan = TableScan.start(
                        account.createPageSource(),
                        QUERY,
                        startPosition,
                        new RequestScheduler(VirtualScan.DEFAULT_LIMITS),
                        new MemoryBudget(MemoryBudget.DEFAULT_BYTES),
                        new RetryPolicy(Duration.ZERO),
                        new Counters())) {
            do {
                pages.add(scan.poll(Duration.ofSeconds(60)).orElseThrow());
            } while (!pages.get(pages.size() - 1).positionAfter().isFinished());
        }
        return pages;
    }

    @Test
    void aPositionSavedWithServerSideFilteringIsDiscarded() {
        List<Entity> entities = IntStream.range(0, 30)
                .mapToObj(n -> Entity.of("p", "r" + n).with("N", n))
                .toList();
        service.getOrCreateTable("Orders").putAll(entities);
        ScanPosition savedPosition =
                scanAllPages(ScanPosition.createInitial()).get(0).positionAfter();
        assertThat(savedPosition.filtersLocally()).isFalse();
        service.getBehaviour().cosmos();

        List<ScannedPage> pages = scanAllPages(savedPosition);

        assertThat(pages.get(0).shouldDiscardEarlierPages()).isTrue();
        assertThat(pages.stream()
                        .flatMap(page -> page.entities().entities().stream())
                        .map(Entity::withoutTimestamp))
                .containsExactlyInAnyOrderElementsOf(entities.subList(5, 30));
    }
}
