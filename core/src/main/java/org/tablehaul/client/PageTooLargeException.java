package org.tablehaul.client;

/** A response exceeded its memory limit and was discarded. The caller reduces the page size or reserves more memory. */
public final class PageTooLargeException extends RuntimeException {
    private final long bytesRead;
    private final int entityCount;

    public PageTooLargeException(long bytesRead, int entityCount) {
        super("a page exceeded its memory limit after " + bytesRead + " bytes and " + entityCount + " entities");
        this.bytesRead = bytesRead;
        this.entityCount = entityCount;
    }

    public long getBytesRead() {
        return bytesRead;
    }

    /** Returns the number of complete entities in the bytes read, which may be 0. */
    public int getEntityCount() {
        return entityCount;
    }
}
