package org.tablehaul.input.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.tablehaul.base.Failure;
import org.tablehaul.format.csv.CsvFiles;
import org.tablehaul.input.InputFileFixtures;
import org.tablehaul.testing.EdgeCaseEntities;
import org.tablehaul.testing.Mutations;

class CsvInputFuzzTest {
    private static final String SAMPLE_CSV = """
            sep=;
            Title
            partition key;RowKey;D;D@type;N;N@type;X;X@type;G;G@type;%3Da;tablehaul@guarded
            p;'=r;13.01.2027 3:04:05,5 pm +01:00;DateTime;1.234.567;Int64;1,5e3;Double;AP8=;Binary;"a""b";RowKey
            p;s;2 Jan 2027;DateTime;-5,0;Int32;.5;Double;{0A1B2C3D00004000800000000000ABCD};Guid;'=x;%3Da
            """;

    @Test
    void mutatedFilesParseOrThrowAFailure() throws IOException {
        Random random = new Random(3);
        for (String text : List.of(
                SAMPLE_CSV,
                SAMPLE_CSV.replace(";", "; "),
                CsvFiles.formatAsCsv(CsvFiles.DEFAULT, EdgeCaseEntities.generateEntities(5, 4)))) {
            byte[] originalBytes = text.getBytes(UTF_8);
            assertThat(InputFileFixtures.readRows(originalBytes, "in.csv", InputFileFixtures.DEFAULTS))
                    .isNotEmpty();
            int failureCount = 0;
            int iterationCount = 700;
            for (int i = 0; i < iterationCount; i++) {
                try {
                    InputFileFixtures.readRows(
                            Mutations.mutateBytes(originalBytes, random), "in.csv", InputFileFixtures.DEFAULTS);
                } catch (Failure e) {
                    assertThat(e.getMessage()).matches("(?s)in\\.csv(, line | is empty).*\\.");
                    failureCount++;
                }
            }
            assertThat(failureCount).isStrictlyBetween(0, iterationCount);
        }
    }
}
