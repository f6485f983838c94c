package org.tablehaul.jobs.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tablehaul.client.Write;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.sink.RejectsFile;

class RejectsFileTest {
    /** The service's message is truncated to a fixed length, which can split a surrogate pair. */
    @Test
    void acceptsAReasonThatEndsInALoneSurrogate(@TempDir Path directory) throws IOException {
        Write write = new Write(Write.Kind.INSERT, new EntityKey("p", "r"), "{\"A\":\"é\"}".getBytes(UTF_8));
        try (RejectsFile rejectsFile = new RejectsFile(directory.resolve("rejects.jsonl"))) {
            rejectsFile.add(write, "é.csv, line 2", "\"no\" " + "😀".charAt(0));
            rejectsFile.sync();

            assertThat(rejectsFile.getPath())
                    .content(UTF_8)
                    .isEqualTo("{\"@reason\":\"\\\"no\\\" ?\",\"@source\":\"é.csv, line 2\",\"A\":\"é\"}\n");
        }
    }
}
