package org.tablehaul.jobs.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.util.RawValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.tablehaul.batch.TransferTasklet;
import org.tablehaul.scan.ScanPosition;
import org.tablehaul.sink.ExportCheckpoint;
import org.tablehaul.snapshot.commit.StagedParts;
import org.tablehaul.source.BlockCursor;
import org.tablehaul.source.SplitItemReader;
import org.tablehaul.source.SplitRead;
import org.tablehaul.spring.context.ExecutionContextEntry;
import org.tablehaul.testing.Fuzz;
import org.tablehaul.util.Json;

class CheckpointFuzzTest {
    private static final String POSITION = """
            {"mode":"SPLIT","cursors":[{"from":{"partitionKey":"a","rowKey":"1"},"to":{"partitionKey":"m","rowKey":""},
            "open":{"from":{"partitionKey":"","rowKey":""},"pageSize":1000,"partitions":["a"],
            "token":{"nextPartitionKey":"1!4!YQ--","nextRowKey":"1!4!MQ--"}}},{"from":{"partitionKey":"m","rowKey":""}}]}""";
    private static final String PARTS = """
            {"draft":{"schema":{"properties":{"PartitionKey":"String","RowKey":"String","Timestamp":"DateTime+ticks",
            "a b":"String|Int32"},"guardedText":true,"columnNames":{"a b":"a_b_2"}},
            "parts":[{"file":{"name":"1-0.tmp","rows":5,"bytes":900,"sha256":"ab"},"schema":"cd"}]},
            "readUntil":"2027-01-02T03:04:05Z",
            "changes":{"parent":{"runId":"first","owner":"o"},"inserted":1,"updated":2,"deleted":2,"entities":9}}""";
    private static final String SPLITS = "{\"lanesBegun\":3,\"entitiesRead\":{\"0\":1000,\"2\":0}}";

    private final SplitItemReader splitReader = new SplitItemReader(new StubSplitRead());

    /**
     * Creates a context with {@code text} as the entry {@code name}. Its checksum is valid, so that {@code text}
     * reaches the parser.
     */
    private static ExecutionContext createContext(String name, String text) {
        ExecutionContext context = new ExecutionContext();
        new ExecutionContextEntry<>(TransferTasklet.CONTEXT_NAME, name, RawValue.class)
                .put(context, new RawValue(text));
        return context;
    }

    @Test
    void aScanPositionIsParsedOrRejected() {
        var positionEntry = new ExecutionContextEntry<>(TransferTasklet.CONTEXT_NAME, "position", ScanPosition.class);
        Fuzz.fuzzJson(POSITION, 1000, input -> {
            ScanPosition position = positionEntry
                    .get(createContext("position", input.getText()))
                    .orElseThrow();
            assertThat(positionEntry.get(createContext("position", Json.write(position))))
                    .contains(position);
        });
    }

    @Test
    void anExportCheckpointIsParsedOrRejected() {
        Fuzz.fuzzJson(PARTS, 1000, input -> {
            StagedParts stagedParts = ExportCheckpoint.STATE
                    .get(createContext("parts", input.getText()))
                    .orElseThrow()
                    .draft();
            assertThat(stagedParts.schema().listColumns()).hasSizeGreaterThanOrEqualTo(3);
            assertThat(stagedParts.getRowCount()).isNotNegative();
            assertThat(stagedParts.parts()).noneMatch(part -> part.file().name().contains("/"));
        });
    }

    @Test
    void aSplitPositionIsParsedOrRejected() {
        Fuzz.fuzzJson(SPLITS, 500, input -> splitReader.open(createContext("lanes", input.getText())));
    }

    @ParameterizedTest
    @ValueSource(strings = {"5,{}", "-1,{}", "2,{\"2\":0}", "2,{\"-1\":0}", "2,{\"1\":-5}"})
    void anOutOfRangeSplitPositionIsRejected(String position) {
        String text = "{\"lanesBegun\":" + position.replace(",", ",\"entitiesRead\":") + "}";

        assertThatThrownBy(() -> splitReader.open(createContext("lanes", text)))
                .hasMessageContainingAll("abandon the run", "corrupt");
    }

    @Test
    void corruptionThatStillParsesIsRejected() {
        ExecutionContext context = createContext("lanes", SPLITS);

        context.putString("tablehaul.lanes", SPLITS.replace("1000", "9000"));
        assertThatThrownBy(() -> splitReader.open(context)).hasMessageContainingAll("abandon the run", "checksum");
        context.remove("tablehaul.lanes");
        assertThatThrownBy(() -> splitReader.open(context)).hasMessageContainingAll("abandon the run", "checksum");
    }

    private static final class StubSplitRead implements SplitRead {
        @Override
        public String getFingerprint() {
            return "";
        }

        @Override
        public int getSplitCount() {
            return 4;
        }

        @Override
        public int getMaxOpenSplits() {
            return 1;
        }

        @Override
        public BlockCursor openSplit(int splitIndex, long skipCount) {
            throw new AssertionError("only the checkpoint is read");
        }

        @Override
        public void close() {}
    }
}
