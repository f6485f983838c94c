package org.tablehaul.format.parquet;

import java.io.IOException;
import java.util.Iterator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.format.PartReader;
import org.tablehaul.schema.TableSchema;

/** Reads all row groups of a file that tablehaul wrote, in order. */
final class RowGroupsReader implements PartReader {
    private final StoredPart part;
    private final Iterator<StoredRowGroup> groups;
    private @Nullable PartReader currentReader;

    RowGroupsReader(StoredPart part) {
        this.part = part;
        groups = part.getRowGroups().iterator();
    }

    @Override
    public boolean hasSchema(TableSchema schema) {
        return part.schema().equals(schema);
    }

    @Override
    public Optional<EntityBlock> next() throws IOException {
        Optional<EntityBlock> block = currentReader == null ? Optional.empty() : currentReader.next();
        if (block.isEmpty() && groups.hasNext()) {
            currentReader = new ParquetPartReader(groups.next(), null, property -> true);
            return currentReader.next();
        }
        return block;
    }

    @Override
    public void close() {
        currentReader = null;
    }
}
