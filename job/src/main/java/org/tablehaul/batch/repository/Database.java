package org.tablehaul.batch.repository;

import java.sql.Connection;

/** One connection to the job repository, and locks that are released when the process exits. Not thread-safe. */
interface Database extends AutoCloseable {
    Connection getConnection();

    /** Returns the database product, as in the name of Spring Batch's schema script. */
    String getType();

    /** Returns the location for use in messages. It contains no secret. */
    String getLocation();

    /** Whether the server closes the connection, and so releases all locks, after a few idle seconds. */
    default boolean hasIdleTimeout() {
        return false;
    }

    /** Acquires a lock that this process does not hold. Returns false if another process holds it. */
    boolean tryLock(long key);

    void unlock(long key);

    @Override
    void close();
}
