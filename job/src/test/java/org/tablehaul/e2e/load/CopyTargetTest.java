package org.tablehaul.e2e.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.tablehaul.cli.config.Credentials;
import org.tablehaul.e2e.CommandTest;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.SimulatedService;

/** How {@code copy} resolves its target table. */
class CopyTargetTest extends CommandTest {
    private static final Entity ORDER = Entity.of("order", "1");

    @AutoClose
    private final SimulatedService targetAccount = SimulatedService.start("target");

    @BeforeEach
    void createTables() {
        service.getOrCreateTable("Orders").put(ORDER);
        service.getOrCreateTable("Users");
    }

    @Test
    void twoTablesOfTheSourceAccountAreAmbiguousWithAnotherAccount() {
        cli.setVariable(Credentials.TARGET_VARIABLE, targetAccount.getConnectionString());

        assertThat(cli.run("copy", "Orders", "Users").assertExitCode(2).err()).contains("--table Users");
        cli.run("copy", "Orders", "users", "--sync", "--yes").assertExitCode(2);
        assertThat(targetAccount.getTableNames()).isEmpty();

        cli.run("copy", "Orders", "--table", "Users").assertExitCode(0);
        cli.run("copy", "Orders", "Renamed").assertExitCode(0);
        cli.run("copy", "Orders", "Orders").assertExitCode(0);
        assertThat(List.of("Users", "Renamed", "Orders"))
                .allSatisfy(
                        name -> assertThat(targetAccount.getOrCreateTable(name).listEntities())
                                .containsExactly(ORDER));
    }

    @Test
    void theTableOptionNeedsExactlyOneSource() {
        cli.setVariable(Credentials.TARGET_VARIABLE, targetAccount.getConnectionString());

        for (List<String> sources : List.of(List.of("Orders", "Renamed"), List.of("Ord*"), List.of("--all"))) {
            assertThat(cli.run("copy", sources, "--table", "Other")
                            .assertExitCode(2)
                            .err())
                    .contains("exactly one source table");
        }
    }

    @Test
    void aVariableDoesNotRenameTheTarget() {
        cli.setVariable(Credentials.TARGET_VARIABLE, targetAccount.getConnectionString())
                .setVariable("TABLEHAUL_TABLE", "Users");

        cli.run("copy", "Orders").assertExitCode(0);

        assertThat(targetAccount.getTableNames()).containsExactly("Orders");
    }

    @Test
    void withinOneAccountTheSecondNameIsTheTarget() {
        cli.run("copy", "Orders", "Users").assertExitCode(0);

        assertThat(service.getOrCreateTable("Users").listEntities()).containsExactly(ORDER);
    }
}
