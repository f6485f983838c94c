package org.tablehaul.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

final class Schemas {
    private Schemas() {}

    /** Parses the rules for the table Orders from {@code json}, which uses single quotes instead of double quotes. */
    static TableRules parseRules(String json) {
        try {
            return SchemaFile.read(
                            new ByteArrayInputStream(json.replace('\'', '"').getBytes(UTF_8)), "s.json")
                    .resolveRules("Orders");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
