package org.tablehaul.storage;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.Optional;
import org.tablehaul.base.Failure;

/**
 * Translates an {@link IOException} into a {@link Failure} with a descriptive message and a permanent or temporary
 * kind.
 */
public final class IoExceptionTranslator {
    private IoExceptionTranslator() {}

    /** Translates {@code e}. The message names {@code location} if the exception does not identify a file. */
    public static Failure translateException(String location, IOException e) {
        String address = findAddress(e).orElse(location);
        String reason = e instanceof FileSystemException fileException
                ? Objects.toString(fileException.getReason(), "")
                : String.valueOf(e.getMessage());
        if (e instanceof NonRetryableStorageException) {
            return Failure.permanent("cannot use " + address + ": " + reason, e);
        } else if (e instanceof AccessDeniedException
                || reason.contains("Read-only")
                || reason.contains("not permitted")) {
            return Failure.permanent(
                    "no access to " + address + " (" + (reason.isEmpty() ? "permission denied" : reason)
                            + "). Grant access, or choose another location.",
                    e);
        } else if (e instanceof FileAlreadyExistsException || reason.contains("Not a directory")) {
            return Failure.permanent(
                    "expected a directory but found a file at " + address + ". Choose another location.", e);
        } else if (e instanceof NoSuchFileException) {
            return Failure.permanent(address + " does not exist" + (reason.isEmpty() ? "" : " (" + reason + ")"), e);
        } else if (reason.contains("Illegal seek")) {
            return Failure.permanent(address + " is a pipe, but it has to be read twice. Save it as a file first.", e);
        } else if (reason.contains("No space") || reason.contains("quota")) {
            return Failure.temporary("the disk is full at " + address + ". Free some space.", e);
        }
        return Failure.temporary("cannot use " + address + ": " + reason, e);
    }

    private static Optional<String> findAddress(IOException e) {
        if (e instanceof StoreIOException storeException) {
            return Optional.of(storeException.getAddress());
        }
        return e instanceof FileSystemException fileException
                ? Optional.ofNullable(fileException.getFile())
                : Optional.empty();
    }

    /**
     * Whether the error is specific to the file (archived, access denied or on a bad sector) rather than a storage
     * outage.
     */
    public static boolean isPermanent(IOException e) {
        return !(e instanceof FileSystemException) || translateException("", e).kind() == Failure.Kind.PERMANENT;
    }
}
