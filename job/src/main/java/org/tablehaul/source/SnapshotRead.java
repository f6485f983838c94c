package org.tablehaul.source;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.tablehaul.snapshot.Chain;
import org.tablehaul.snapshot.Operation;
import org.tablehaul.snapshot.read.NumberedRows;
import org.tablehaul.snapshot.read.SnapshotReader;
import org.tablehaul.util.Sha256;

/** The part files of a snapshot's chain as splits. */
public final class SnapshotRead implements SplitRead {
    /** Each open part holds a page of each of its columns in memory. */
    private static final int MAX_OPEN_COLUMNS = 64;

    private static final int MAX_OPEN_PARTS = 4;

    private final SnapshotReader reader;
    private final List<Integer> partIndexes = new ArrayList<>();

    public SnapshotRead(SnapshotReader reader) {
        this.reader = reader;
        // Adjacent parts tend to share partitions, so parts that are open at the same time are one stride apart.
        int stride = (reader.getPartCount() + MAX_OPEN_PARTS - 1) / MAX_OPEN_PARTS;
        for (int firstIndex = 0; firstIndex < stride; firstIndex++) {
            for (int partIndex = firstIndex; partIndex < reader.getPartCount(); partIndex += stride) {
                partIndexes.add(partIndex);
            }
        }
    }

    @Override
    public String getFingerprint() {
        return Sha256.of(partIndexes.stream()
                .map(partIndex -> reader.getPart(partIndex).file().sha256())
                .toArray(String[]::new));
    }

    @Override
    public int getSplitCount() {
        return partIndexes.size();
    }

    @Override
    public int getMaxOpenSplits() {
        int columnCount = reader.getPart(reader.getPartCount() - 1)
                .snapshot()
                .manifest()
                .columns()
                .size();
        return Math.max(1, Math.min(MAX_OPEN_PARTS, MAX_OPEN_COLUMNS / columnCount));
    }

    @Override
    public BlockCursor openSplit(int splitIndex, long skipCount) throws IOException {
        return new PartSplit(
                reader.getPart(partIndexes.get(splitIndex)), reader.open(partIndexes.get(splitIndex)), skipCount);
    }

    private static final class PartSplit implements BlockCursor {
        private final Chain.Part part;
        private final NumberedRows.Reader rows;
        private long remainingSkipCount;

        PartSplit(Chain.Part part, NumberedRows.Reader rows, long remainingSkipCount) {
            this.part = part;
            this.rows = rows;
            this.remainingSkipCount = remainingSkipCount;
        }

        @Override
        public Optional<InputBlock> next() throws IOException {
            for (var nextRows = rows.next(); nextRows.isPresent(); nextRows = rows.next()) {
                long skippedCount =
                        Math.min(remainingSkipCount, nextRows.get().entities().size());
                remainingSkipCount -= skippedCount;
                if (skippedCount < nextRows.get().entities().size()) {
                    NumberedRows remainingRows = nextRows.get().select(row -> row >= skippedCount);
                    long[] rowNumbers = remainingRows.rowNumbers();
                    String partName =
                            part.snapshot().directory().id() + "/" + part.file().name();
                    long firstRow = part.firstRow();
                    return Optional.of(InputBlock.of(
                            Operation.removeColumn(remainingRows.entities()),
                            new InputBlock.RowOrigins(
                                    row -> rowNumbers[row],
                                    rowNumber -> partName + ", row " + (rowNumber - firstRow + 1))));
                }
            }
            return Optional.empty();
        }

        @Override
        public void close() throws IOException {
            rows.close();
        }
    }
}
