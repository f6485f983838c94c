package org.tablehaul.format.parquet;

import org.tablehaul.format.Compression;
import org.tablehaul.schema.TableSchema;

/** State shared by the column writers of one part: the codec, and limits that bound the memory use of wide schemas. */
final class ChunkSettings implements AutoCloseable {
    /** The approximate total size of one page per property, which both the writer and a reader hold in memory. */
    private static final int TOTAL_PAGE_BYTES = 8 << 20;

    private static final int MIN_PAGE_BYTES = 4 << 10;
    private static final int MAX_PAGE_BYTES = 256 << 10;

    /** An entity has at most 255 properties, so columns beyond this limit are usually sparse. */
    private static final int MAX_DICTIONARIES = 300;

    private final PageCodec codec;
    private int pageBytes;
    private int dictionaryCount;

    ChunkSettings(Compression compression, TableSchema schema) {
        codec = new PageCodec(compression);
        updatePageSize(schema);
    }

    void updatePageSize(TableSchema schema) {
        int bytesPerProperty = TOTAL_PAGE_BYTES / schema.properties().size();
        pageBytes = Math.max(MIN_PAGE_BYTES, Math.min(MAX_PAGE_BYTES, bytesPerProperty));
    }

    /** Returns the maximum size in bytes of a page's values, and of a dictionary. */
    int getPageBytes() {
        return pageBytes;
    }

    /** Returns whether another column may use dictionary encoding, and counts it toward {@link #MAX_DICTIONARIES}. */
    boolean tryReserveDictionary() {
        return dictionaryCount++ < MAX_DICTIONARIES;
    }

    PageCodec getCodec() {
        return codec;
    }

    @Override
    public void close() {
        codec.release();
    }
}
