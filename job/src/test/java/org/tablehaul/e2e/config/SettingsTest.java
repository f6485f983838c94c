package org.tablehaul.e2e.config;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.testing.Snapshots;

/** Options that are set by environment variables and config files. */
class SettingsTest extends CommandTest {
    @BeforeEach
    void populateTable() {
        createOrdersTable(10);
    }

    @Test
    void aFlagThatIsSetTwiceStaysEnabled() throws IOException {
        runOrdersExport().assertExitCode(0);
        Path configFile = Files.writeString(home.resolve("conf"), "dry-run = true");

        cli.run("import", getOrdersSnapshot(), "--table", "ByFile", "--config", configFile, "--dry-run")
                .assertExitCode(0);
        cli.setVariable("TABLEHAUL_DRY_RUN", "true")
                .run("import", getOrdersSnapshot(), "--table", "ByVariable", "--dry-run")
                .assertExitCode(0);

        assertThat(service.getTableNames()).containsExactly("Orders");
    }

    @Test
    void theConfigFlagOverridesItsVariable() throws IOException {
        cli.setVariable(
                "TABLEHAUL_CONFIG",
                Files.writeString(home.resolve("general"), "run-id = general").toString());

        Path overrideConfigFile = Files.writeString(home.resolve("special"), "run-id = special\nto = " + backupRoot);

        cli.run("export", "Orders", "--json", "--config", overrideConfigFile).assertExitCode(0);

        assertThat(getOrdersSnapshot()).hasFileName("special");
    }

    @Test
    void dollarSignsAreNotInterpolated() {
        String filter = "RowKey ne '${user.home}' and RowKey ne '$${x}'";

        cli.setVariable("TABLEHAUL_FILTER", filter);
        runOrdersExport().assertExitCode(0);

        assertThat(Snapshots.readManifest(getOrdersSnapshot()).resolvedFilter()).isEqualTo(filter);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--config", "--connection-file"})
    void anUnreadableFileIsReportedWithoutExceptionNames(String option) throws IOException {
        Path utf16File = Files.writeString(home.resolve("wide"), "\uFEFFa=b", UTF_16LE);
        Path latin1File = Files.write(home.resolve("latin"), new byte[] {'a', '=', (byte) 0xE9});
        Path largeFile = Files.writeString(home.resolve("large"), "#".repeat(2 << 20));

        Map.of(
                        home.resolve("absent"),
                        "no such file",
                        utf16File,
                        "not UTF-8 text",
                        latin1File,
                        "not UTF-8 text",
                        largeFile,
                        "larger than 1 MiB")
                .forEach((file, expectedMessage) -> assertThat(
                                runOrdersExport(option, file).assertExitCode(2).err())
                        .contains(expectedMessage)
                        .doesNotContain("Exception"));
    }
}
