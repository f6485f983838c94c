package org.tablehaul.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Hadoop's local file system under another scheme, which simulates a user-supplied connector. */
public final class PluginFileSystem extends RawLocalFileSystem {
    @Override
    public String getScheme() {
        return "plugged";
    }

    @Override
    public URI getUri() {
        return URI.create("plugged:///");
    }

    public static void writeJar(Path jar) throws IOException {
        String className = PluginFileSystem.class.getName();
        String classFile = className.replace('.', '/') + ".class";
        try (var out = new ZipOutputStream(Files.newOutputStream(jar));
                InputStream classStream = PluginFileSystem.class.getResourceAsStream("/" + classFile)) {
            out.putNextEntry(new ZipEntry(classFile));
            classStream.transferTo(out);
            out.putNextEntry(new ZipEntry("META-INF/services/" + FileSystem.class.getName()));
            out.write(className.getBytes(UTF_8));
        }
    }
}
