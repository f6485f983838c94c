package org.tablehaul.snapshot.read;

import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.tablehaul.base.Failure;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.format.IndexedPart;
import org.tablehaul.format.PartFormat;
import org.tablehaul.format.PartReader;

/**
 * Reads the selected rows of one part. For an indexed format, the index excludes pages, the filter's columns are read
 * to find the matching rows, and the other columns are read only for those rows.
 */
public final class PartScan implements NumberedRows.Reader {
    private final StoredFile file;
    private final EntitySelector selector;
    private final LongPredicate rowFilter;
    private final Runnable cancellationCheck;
    private final boolean isIndexed;
    private final Iterator<IndexedPart> rowGroups;
    private long nextGroupStart;
    private @Nullable PartReader reader;

    /** The numbers of the rows that {@code reader} has not returned yet. */
    private PrimitiveIterator.OfLong remainingRowNumbers = LongStream.empty().iterator();

    /**
     * An open part.
     *
     * @param firstRow the number of its first row
     */
    public record StoredFile(
            SeekableByteChannel channel, PartFormat format, String name, long firstRow, long rowCount) {}

    /** Creates a scan, whose {@link #close} also closes {@code file}. */
    public PartScan(StoredFile file, EntitySelector selector, LongPredicate rowFilter, Runnable cancellationCheck)
            throws IOException {
        this.file = file;
        this.selector = selector;
        this.rowFilter = rowFilter;
        this.cancellationCheck = cancellationCheck;
        Optional<List<IndexedPart>> indexedParts = file.format.openIndexed(file.channel, file.name);
        isIndexed = indexedParts.isPresent();
        rowGroups = indexedParts.orElse(List.of()).iterator();
        nextGroupStart = file.firstRow;
        if (indexedParts.isPresent()) {
            checkRowCount(indexedParts.get().stream()
                            .mapToLong(IndexedPart::getRowCount)
                            .sum()
                    == file.rowCount);
        } else {
            reader = file.format.open(file.channel, file.name);
            remainingRowNumbers = LongStream.range(file.firstRow, file.firstRow + file.rowCount)
                    .iterator();
        }
    }

    @Override
    public Optional<NumberedRows> next() throws IOException {
        while (true) {
            cancellationCheck.run();
            Optional<EntityBlock> block = reader == null ? Optional.empty() : reader.next();
            if (block.isPresent()) {
                NumberedRows rows =
                        isIndexed ? assignRowNumbers(block.get()) : applySelector(assignRowNumbers(block.get()));
                if (!rows.entities().isEmpty()) {
                    return Optional.of(rows);
                }
                continue;
            }
            checkRowCount(!remainingRowNumbers.hasNext());
            if (!rowGroups.hasNext()) {
                return Optional.empty();
            }
            openRowGroup(rowGroups.next());
        }
    }

    private void openRowGroup(IndexedPart rowGroup) throws IOException {
        long groupStart = nextGroupStart;
        nextGroupStart += rowGroup.getRowCount();
        BitSet rows = selector.findCandidateRows(rowGroup);
        for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
            if (!rowFilter.test(groupStart + row)) {
                rows.clear(row);
            }
        }
        BitSet matchingRows = selector.selectsAllEntities() ? rows : findMatchingRows(rows, rowGroup);
        reader = rowGroup.read(matchingRows, selector::isSelected);
        remainingRowNumbers =
                matchingRows.stream().mapToLong(row -> groupStart + row).iterator();
    }

    private BitSet findMatchingRows(BitSet candidateRows, IndexedPart rowGroup) throws IOException {
        BitSet matchingRows = new BitSet();
        try (PartReader filterColumnReader = rowGroup.read(candidateRows, selector::isFilterProperty)) {
            int groupRowIndex = -1;
            for (var block = filterColumnReader.next(); block.isPresent(); block = filterColumnReader.next()) {
                cancellationCheck.run();
                BitSet matches = selector.findMatchingRows(block.get());
                for (int row = 0; row < block.get().size(); row++) {
                    groupRowIndex = candidateRows.nextSetBit(groupRowIndex + 1);
                    matchingRows.set(groupRowIndex, matches.get(row));
                }
            }
        }
        return matchingRows;
    }

    private NumberedRows assignRowNumbers(EntityBlock block) {
        long[] rowNumbers = new long[block.size()];
        for (int row = 0; row < rowNumbers.length; row++) {
            checkRowCount(remainingRowNumbers.hasNext());
            rowNumbers[row] = remainingRowNumbers.nextLong();
        }
        return new NumberedRows(block, rowNumbers);
    }

    /** Filters rows and columns in memory, for a format without an index. */
    private NumberedRows applySelector(NumberedRows rows) {
        BitSet matches = selector.findMatchingRows(rows.entities());
        return new NumberedRows(rows.entities().retainProperties(selector::isSelected), rows.rowNumbers())
                .select(row -> matches.get(row) && rowFilter.test(rows.rowNumbers()[row]));
    }

    private void checkRowCount(boolean matchesManifest) {
        if (!matchesManifest) {
            throw Failure.permanent(file.name + " is corrupt: its row count differs from that in the manifest");
        }
    }

    @Override
    public void close() throws IOException {
        try (SeekableByteChannel unused = file.channel) {
            if (reader != null) {
                reader.close();
            }
        }
    }
}
