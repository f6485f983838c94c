package org.tablehaul.format.parquet;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.format.Compression;
import org.tablehaul.format.PartFiles;
import org.tablehaul.format.PartFormat;
import org.tablehaul.format.PartWriter;
import org.tablehaul.schema.TableSchema;

/** Writes and reads complete Parquet part files. */
final class Parts {
    static final PartFormat ZSTD = new ParquetFormat(Compression.ZSTD);

    private Parts() {}

    static TableSchema writePart(Path file, List<Entity> entities, int blockSize) throws IOException {
        return writePart(ZSTD, file, TableSchema.EMPTY, entities, blockSize);
    }

    static TableSchema writePart(
            PartFormat format, Path file, TableSchema minSchema, List<Entity> entities, int blockSize)
            throws IOException {
        try (OutputStream out = Files.newOutputStream(file);
                PartWriter writer = format.createWriter(out, minSchema)) {
            for (int startIndex = 0; startIndex < entities.size(); startIndex += blockSize) {
                if (!writer.append(EntityBlock.of(
                        entities.subList(startIndex, Math.min(entities.size(), startIndex + blockSize))))) {
                    throw new AssertionError("the part ended at row " + startIndex);
                }
            }
            return writer.finish();
        }
    }

    static List<Entity> readEntities(Path file) throws IOException {
        return PartFiles.readEntities(ZSTD, file);
    }

    static Path rewriteWithSchema(Path file, TableSchema targetSchema, Path outputFile) throws IOException {
        try (SeekableByteChannel in = Files.newByteChannel(file);
                OutputStream out = Files.newOutputStream(outputFile)) {
            ZSTD.rewriteWithSchema(in, file.getFileName().toString(), targetSchema, out);
        }
        return outputFile;
    }
}
