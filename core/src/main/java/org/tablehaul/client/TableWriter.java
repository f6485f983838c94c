package org.tablehaul.client;

import java.util.List;

/**
 * The write operations of one table. Each call is one attempt: after a {@link RequestRejectedException} nothing was
 * applied, and after a {@link RetryableException} the result is unknown. Thread-safe.
 */
public interface TableWriter {
    int MAX_BATCH_WRITES = 100;

    /** Creates the table if it does not exist. */
    void createTable();

    /** Applies writes to one partition atomically. */
    void sendBatch(List<Write> writes);

    /** Returns the size of {@code write} as a fraction of the batch size limit; 1 or more if it must be sent alone. */
    double getBatchFraction(Write write);
}
