package org.tablehaul.batch;

import org.springframework.batch.infrastructure.item.Chunk;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.batch.infrastructure.item.ItemStream;
import org.springframework.batch.infrastructure.item.ItemWriter;

/** Presents a Spring Batch writer as a synchronous {@link CheckpointingWriter}. */
final class ItemWriterAdapter<T> implements CheckpointingWriter<T> {
    private final ItemWriter<T> writer;
    private final ItemStream stream;

    ItemWriterAdapter(ItemWriter<T> writer) {
        this.writer = writer;
        stream = writer instanceof ItemStream itemStream ? itemStream : new ItemStream() {};
    }

    @Override
    public void open(ExecutionContext executionContext) {
        stream.open(executionContext);
    }

    @Override
    public void write(Chunk<? extends T> chunk) throws Exception {
        writer.write(chunk);
    }

    @Override
    public boolean flush() {
        return true;
    }

    @Override
    public void update(ExecutionContext executionContext) {
        stream.update(executionContext);
    }

    @Override
    public void close() {
        stream.close();
    }
}
