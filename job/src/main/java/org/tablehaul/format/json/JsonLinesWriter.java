package org.tablehaul.format.json;

import java.io.IOException;
import java.io.OutputStream;
import org.tablehaul.client.json.EntityJson;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.format.Compression;
import org.tablehaul.format.PartStream;
import org.tablehaul.format.PartWriter;
import org.tablehaul.schema.TableSchema;

/** Writes each block without buffering. It tracks the schema only for the manifest. */
final class JsonLinesWriter implements PartWriter {
    private final PartStream stream;
    private TableSchema schema;

    JsonLinesWriter(OutputStream out, TableSchema minSchema, Compression compression) throws IOException {
        stream = new PartStream(out, compression);
        schema = minSchema;
    }

    @Override
    public boolean append(EntityBlock block) throws IOException {
        schema = schema.widen(block);
        EntityJson.writeLines(block, stream.getTextStream());
        return true;
    }

    @Override
    public long estimateByteCount() {
        return stream.getStoredByteCount();
    }

    @Override
    public TableSchema finish() throws IOException {
        stream.finish();
        return schema;
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
