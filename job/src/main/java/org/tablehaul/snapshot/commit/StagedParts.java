package org.tablehaul.snapshot.commit;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.tablehaul.schema.TableSchema;
import org.tablehaul.snapshot.PartFile;

/**
 * The closed, durable parts of an uncommitted snapshot.
 *
 * @param schema the union of the parts' schemas
 */
public record StagedParts(TableSchema schema, List<Part> parts) {
    public static final StagedParts NONE = new StagedParts(TableSchema.EMPTY, List.of());

    /** A part, with the fingerprint of the schema that it was written in. */
    public record Part(PartFile file, String schema) {}

    public long getRowCount() {
        return parts.stream().mapToLong(part -> part.file().rows()).sum();
    }

    /** Returns the first part that was closed before the schema was last widened. */
    Optional<Part> findFirstStalePart() {
        String currentFingerprint = schema.computeFingerprint();
        return parts.stream()
                .filter(part -> !part.schema().equals(currentFingerprint))
                .findFirst();
    }

    StagedParts withPart(PartFile file, TableSchema partSchema) {
        List<Part> newParts = new ArrayList<>(parts);
        newParts.add(new Part(file, partSchema.computeFingerprint()));
        return new StagedParts(schema.widen(partSchema), newParts);
    }

    StagedParts withReplacedPart(Part stalePart, PartFile rewrittenFile) {
        List<Part> newParts = new ArrayList<>(parts);
        newParts.set(parts.indexOf(stalePart), new Part(rewrittenFile, schema.computeFingerprint()));
        return new StagedParts(schema, newParts);
    }
}
