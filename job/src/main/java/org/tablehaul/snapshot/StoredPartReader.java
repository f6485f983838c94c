package org.tablehaul.snapshot;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.util.Optional;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.format.PartFormat;
import org.tablehaul.format.PartReader;
import org.tablehaul.schema.TableSchema;
import org.tablehaul.storage.Store;

/** A part reader that also closes its underlying file. */
public record StoredPartReader(PartReader reader, Closeable file) implements PartReader {
    public static PartReader open(Store store, String path, PartFormat format) throws IOException {
        SeekableByteChannel file = store.open(path);
        try {
            return new StoredPartReader(format.open(file, store.getAddress(path)), file);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    @Override
    public boolean hasSchema(TableSchema schema) {
        return reader.hasSchema(schema);
    }

    @Override
    public Optional<EntityBlock> next() throws IOException {
        return reader.next();
    }

    @Override
    public void close() throws IOException {
        try (file) {
            reader.close();
        }
    }
}
