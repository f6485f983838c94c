package org.tablehaul.snapshot;

import java.util.Arrays;
import java.util.List;
import org.tablehaul.base.Failure;
import org.tablehaul.format.Compression;
import org.tablehaul.format.PartFormat;
import org.tablehaul.format.csv.CsvFormat;
import org.tablehaul.format.csv.CsvStyle;
import org.tablehaul.format.json.JsonLinesFormat;
import org.tablehaul.format.parquet.ParquetFormat;

/**
 * The file format of a snapshot's parts, with the values that the options and the manifest use.
 *
 * @param options the flags, without their dashes, that change the format's layout
 */
public record Encoding(String format, String compression, List<String> options) {
    public static final String CSV_NO_TYPES = "csv-no-types";
    public static final String CSV_RAW = "csv-raw";

    public PartFormat toPartFormat() {
        Compression codec = Arrays.stream(Compression.values())
                .filter(candidate -> candidate.name().equalsIgnoreCase(compression))
                .findFirst()
                .orElseThrow(this::createUnknownFormatFailure);
        return switch (format) {
            case "parquet" -> new ParquetFormat(codec);
            case "csv" -> new CsvFormat(codec, new CsvStyle(preservesTypes(), !options.contains(CSV_RAW)));
            case "jsonl" -> new JsonLinesFormat(codec);
            default -> throw createUnknownFormatFailure();
        };
    }

    /** Whether property types are preserved, so that the entities can be restored exactly. */
    public boolean preservesTypes() {
        return !options.contains(CSV_NO_TYPES);
    }

    private Failure createUnknownFormatFailure() {
        return Failure.permanent(
                "this version of tablehaul does not support format " + format + " with compression " + compression);
    }
}
