package org.tablehaul.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.format.Compression;
import org.tablehaul.format.PartWriter;
import org.tablehaul.schema.TableSchema;

/** Writes complete CSV files as an export does. */
public final class CsvFiles {
    public static final CsvStyle DEFAULT = new CsvStyle(true, true);
    static final CsvFormat PLAIN = new CsvFormat(Compression.NONE, DEFAULT);

    private CsvFiles() {}

    public static String formatAsCsv(CsvStyle style, List<Entity> entities) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (PartWriter writer = new CsvFormat(Compression.NONE, style).createWriter(out, TableSchema.EMPTY)) {
            writer.append(EntityBlock.of(entities));
            writer.finish();
        }
        return out.toString(UTF_8);
    }

    /**
     * Writes parts as an export does: starts a new part whenever the writer rejects a block, then rewrites all parts
     * with the final schema.
     */
    static List<Path> exportParts(CsvFormat format, List<Entity> entities, int blockSize, Path directory)
            throws IOException {
        List<Path> stagedParts = new ArrayList<>();
        TableSchema schema = TableSchema.EMPTY;
        int startIndex = 0;
        do {
            Path stagedPart = Files.createTempFile(directory, "draft", ".tmp");
            stagedParts.add(stagedPart);
            try (OutputStream out = Files.newOutputStream(stagedPart);
                    PartWriter writer = format.createWriter(out, schema)) {
                while (startIndex < entities.size()
                        && writer.append(EntityBlock.of(
                                entities.subList(startIndex, Math.min(entities.size(), startIndex + blockSize))))) {
                    startIndex += blockSize;
                }
                schema = schema.widen(writer.finish());
            }
        } while (startIndex < entities.size());
        List<Path> parts = new ArrayList<>();
        for (Path stagedPart : stagedParts) {
            Path part = directory.resolve("part-" + parts.size() + "." + format.getExtension());
            try (SeekableByteChannel in = Files.newByteChannel(stagedPart);
                    OutputStream out = Files.newOutputStream(part)) {
                format.rewriteWithSchema(in, "draft", schema, out);
            }
            Files.delete(stagedPart);
            parts.add(part);
        }
        return parts;
    }
}
