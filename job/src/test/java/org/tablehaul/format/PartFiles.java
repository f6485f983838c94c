package org.tablehaul.format;

import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityBlock;

/** Reads complete parts of any format, using the file name as the part name. */
public final class PartFiles {
    private PartFiles() {}

    public static List<EntityBlock> readBlocks(PartFormat format, Path file) throws IOException {
        List<EntityBlock> blocks = new ArrayList<>();
        try (SeekableByteChannel in = Files.newByteChannel(file);
                PartReader reader = format.open(in, file.getFileName().toString())) {
            for (var block = reader.next(); block.isPresent(); block = reader.next()) {
                blocks.add(block.get());
            }
        }
        return blocks;
    }

    public static List<Entity> readEntities(PartFormat format, Path file) throws IOException {
        return readBlocks(format, file).stream()
                .flatMap(block -> block.entities().stream())
                .toList();
    }
}
