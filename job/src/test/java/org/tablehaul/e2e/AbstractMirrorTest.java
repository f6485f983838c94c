package org.tablehaul.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.tablehaul.testing.Cli;
import org.tablehaul.testing.DeltaTable;
import org.tablehaul.testing.DuckDb;
import org.tablehaul.testing.Snapshots;

/** A {@link CommandTest} with a Delta table for Orders, and a hash key. */
public abstract class AbstractMirrorTest extends CommandTest {
    public Path deltaRoot;
    public DeltaTable deltaTable;

    @BeforeEach
    void setUpDeltaTable() {
        deltaRoot = home.resolve("lake");
        deltaTable = new DeltaTable(deltaRoot.resolve("Orders"));
        cli.setVariable("TABLEHAUL_HASH_KEY", "test-key");
    }

    public Cli.Result exportToDelta(Object... options) {
        return runOrdersExport("--delta", deltaRoot, List.of(options));
    }

    /**
     * Writes {@code json} to a schema file, with single quotes replaced by double quotes, and returns the {@code
     * --schema} arguments.
     */
    public List<Object> writeSchema(String json) throws IOException {
        return List.of("--schema", Files.writeString(home.resolve("schema.json"), json.replace('\'', '"')));
    }

    /** Returns the bytes of every file under the Delta root, and the decoded rows of every Parquet file. */
    public String readDeltaContent() throws IOException {
        StringBuilder content = new StringBuilder();
        for (Path file : Files.exists(deltaRoot) ? Snapshots.listFilesRecursively(deltaRoot) : List.<Path>of()) {
            content.append(Files.readString(file, ISO_8859_1));
            if (file.toString().endsWith(".parquet")) {
                content.append(DuckDb.query("SELECT rows::TEXT FROM " + DuckDb.quotePath(file) + " AS rows"));
            }
        }
        return content.toString();
    }
}
