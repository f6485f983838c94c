package org.tablehaul.jobs.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.tablehaul.base.Failure;
import org.tablehaul.client.json.EntityJson;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.snapshot.compare.DiskBackedKeyMap;
import org.tablehaul.snapshot.compare.RowSet;
import org.tablehaul.snapshot.read.EntitySelector;
import org.tablehaul.snapshot.read.NumberedRows;
import org.tablehaul.snapshot.read.RepeatableRead;
import org.tablehaul.source.file.FileSource.InputFile;

/**
 * The entities of an undo file, parsed as the service's own JSON. Unlike the reader of input files, it interprets no
 * property or directory name, and has no limit on the number of property names.
 */
final class UndoRows implements RepeatableRead {
    private static final int BLOCK_BYTES = 256 << 10;

    private final InputFile file;
    private final Runnable cancellationCheck;
    /** For each listed key that had an entity before the sync, the number of its first row. */
    private final RowSet savedRows;

    private final long rowCount;
    private long entityCount;

    UndoRows(InputFile file, UndoKeyIndex keyIndex, Runnable cancellationCheck) throws IOException {
        this.file = file;
        this.cancellationCheck = cancellationCheck;
        try (BufferedReader lineReader = openLineReader()) {
            rowCount = lineReader.lines().count();
        }
        savedRows = new RowSet(rowCount);
        try (DiskBackedKeyMap seenKeys = new DiskBackedKeyMap();
                NumberedRows.Reader reader = new BlockReader(rows -> rows)) {
            for (var rows = reader.next(); rows.isPresent(); rows = reader.next()) {
                markSavedRows(rows.get(), keyIndex, seenKeys);
            }
        }
    }

    private void markSavedRows(NumberedRows rows, UndoKeyIndex keyIndex, DiskBackedKeyMap seenKeys) {
        for (int row = 0; row < rows.rowNumbers().length; row++) {
            EntityKey key = rows.entities().key(row);
            if (keyIndex.getSavedVersion(key).orElse(UndoFiles.ABSENT) != UndoFiles.ABSENT
                    && seenKeys.get(key).isEmpty()) {
                seenKeys.put(key, 0);
                savedRows.add(rows.rowNumbers()[row]);
                entityCount++;
            }
        }
    }

    /** Returns how many of the keys file's saved entities the undo file has. */
    long getEntityCount() {
        return entityCount;
    }

    @Override
    public long getRowCount() {
        return rowCount;
    }

    @Override
    public int getPartCount() {
        return 1;
    }

    @Override
    public NumberedRows.Reader openPart(int partIndex, EntitySelector selector, LongPredicate rowFilter)
            throws IOException {
        return new BlockReader(rows -> {
            BitSet matchingRows = selector.findMatchingRows(rows.entities());
            return rows.select(row -> matchingRows.get(row)
                    && savedRows.contains(rows.rowNumbers()[row])
                    && rowFilter.test(rows.rowNumbers()[row]));
        });
    }

    private BufferedReader openLineReader() throws IOException {
        return new BufferedReader(
                new InputStreamReader(Channels.newInputStream(file.store().open(file.name())), UTF_8));
    }

    private final class BlockReader implements NumberedRows.Reader {
        private final BufferedReader lineReader = openLineReader();
        private final UnaryOperator<NumberedRows> rowSelector;
        private long nextRowNumber;

        BlockReader(UnaryOperator<NumberedRows> rowSelector) throws IOException {
            this.rowSelector = rowSelector;
        }

        @Override
        public Optional<NumberedRows> next() throws IOException {
            for (var bodies = readBodies(); !bodies.isEmpty(); bodies = readBodies()) {
                cancellationCheck.run();
                EntityBlock block = parseBodies(bodies);
                long[] rowNumbers = LongStream.range(nextRowNumber, nextRowNumber + block.size())
                        .toArray();
                nextRowNumber += block.size();
                NumberedRows selectedRows = rowSelector.apply(new NumberedRows(block, rowNumbers));
                if (!selectedRows.entities().isEmpty()) {
                    return Optional.of(selectedRows);
                }
            }
            return Optional.empty();
        }

        private List<byte[]> readBodies() throws IOException {
            List<byte[]> bodies = new ArrayList<>();
            for (int byteCount = 0; byteCount < BLOCK_BYTES; ) {
                String line = lineReader.readLine();
                if (line == null) {
                    break;
                }
                bodies.add(line.getBytes(UTF_8));
                byteCount += line.length() + 1;
            }
            return bodies;
        }

        private EntityBlock parseBodies(List<byte[]> bodies) {
            String problem = file.getLocation()
                    + " is truncated or corrupt: each line must contain one entity as JSON. Nothing was written.";
            try {
                EntityBlock block = EntityJson.parse(bodies);
                if (block.size() <= bodies.size()) {
                    return block;
                }
            } catch (UncheckedIOException | Failure e) {
                throw Failure.permanent(problem, e);
            }
            throw Failure.permanent(problem);
        }

        @Override
        public void close() throws IOException {
            lineReader.close();
        }
    }
}
