package org.tablehaul.e2e.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.zip.GZIPInputStream;
import org.tablehaul.testing.Cli;
import org.tablehaul.testing.Postgres;

/** A resource directory of files that a released build wrote. The README of each format version describes them. */
enum VersionSamples {
    VERSION_1("version-1", "2027-01-05T20:42:00Z"),
    VERSION_2_COMPLETED("version-2/completed", "2027-01-09T14:10:00Z"),
    VERSION_2_SQLITE("version-2/sqlite", "2027-01-09T13:40:00Z"),
    VERSION_2_SQLITE_ADDITIONAL("version-2/sqlite-additional", "2027-01-09T14:01:00Z"),
    VERSION_2_POSTGRES("version-2/postgres", "2027-01-09T13:40:00Z");

    private final String directory;
    private final Instant upgradeTime;

    VersionSamples(String directory, String upgradeTime) {
        this.directory = directory;
        this.upgradeTime = Instant.parse(upgradeTime);
    }

    /** A time shortly after the last sample was written, at which the tests start their clocks. */
    Instant getUpgradeTime() {
        return upgradeTime;
    }

    Path resolve(String relativePath) {
        String resource = "/" + directory + "/" + relativePath;
        return Path.of(URI.create(requireNonNull(VersionSamples.class.getResource(resource), resource)
                .toString()));
    }

    /** The content of a file, decompressed if {@code relativePath} ends in {@code .gz}. */
    byte[] readBytes(String relativePath) {
        try (InputStream inputStream = Files.newInputStream(resolve(relativePath))) {
            return (relativePath.endsWith(".gz") ? new GZIPInputStream(inputStream) : inputStream).readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Copies {@code jobs.sqlite.gz} into the default job repository of {@code cli}, and returns that directory. */
    Path installSqliteRepository(Cli cli) throws IOException {
        Files.write(
                Files.createDirectories(cli.getRepositoryDirectory()).resolve("jobs.sqlite"),
                readBytes("jobs.sqlite.gz"));
        return cli.getRepositoryDirectory();
    }

    /** Loads {@code dumpFile} into a new database, makes that the job repository of {@code cli}, and returns its URL. */
    String installPostgresRepository(Cli cli, String dumpFile) {
        String url = Postgres.getSharedInstance().createDatabase();
        Postgres.query(url, new String(readBytes(dumpFile), UTF_8));
        cli.setVariable("TABLEHAUL_REPOSITORY", url).setVariable("PGPASSWORD", Postgres.PASSWORD);
        return url;
    }
}
