package org.tablehaul.storage;

import java.io.IOException;

/** Adds the file's address to an I/O error whose message does not identify a file, such as a full disk. */
public final class StoreIOException extends IOException {
    private final String address;

    public StoreIOException(String address, String reason, IOException cause) {
        super(reason, cause);
        this.address = address;
    }

    public String getAddress() {
        return address;
    }
}
