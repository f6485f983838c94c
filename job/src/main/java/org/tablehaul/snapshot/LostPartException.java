package org.tablehaul.snapshot;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tablehaul.base.Failure;
import org.tablehaul.storage.Store;

/** A part that a checkpoint references is missing or has changed. The export must restart from the beginning. */
public final class LostPartException extends Failure {
    public LostPartException(String location) {
        super(Failure.Kind.TEMPORARY, location + ", which the run depends on, is missing or has changed", null);
    }

    /** Throws unless {@code directory} contains each of {@code parts} with the expected size. Returns its listing. */
    public static List<Store.Entry> verifySizes(List<PartFile> parts, Store store, String directory)
            throws IOException {
        List<Store.Entry> entries = store.list(directory);
        Map<String, Long> sizesByName = new HashMap<>();
        entries.forEach(entry -> sizesByName.put(entry.name(), entry.size()));
        for (PartFile part : parts) {
            if (sizesByName.getOrDefault(part.name(), -1L) != part.bytes()) {
                throw new LostPartException(store.getAddress(directory + "/" + part.name()));
            }
        }
        return entries;
    }

    /** Throws unless the file at {@code path} has the size and checksum of {@code part}. */
    public static void verifyChecksum(PartFile part, Store store, String path) throws IOException {
        if (part.findCorruption(store, path).isPresent()) {
            throw new LostPartException(store.getAddress(path));
        }
    }
}
