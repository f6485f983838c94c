package org.tablehaul.jobs.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.tablehaul.snapshot.Encoding;
import org.tablehaul.snapshot.Selection;
import org.tablehaul.snapshot.TimeProperty;
import org.tablehaul.util.ErrorHint;

class ChainPolicyTest {
    private static final Encoding PARQUET = new Encoding("parquet", "zstd", List.of());
    private static final Selection ALL_ENTITIES = new Selection("", List.of(), "");
    private static final ChainPolicy FULL_POLICY = new ChainPolicy(false, Optional.empty(), Optional.empty());
    private static final ChainPolicy CHANGE_SET_POLICY = new ChainPolicy(true, Optional.empty(), Optional.empty());
    private static final ChainPolicy INCREMENTAL_POLICY = new ChainPolicy(
            false,
            Optional.of(new ExportSettings.Incremental(TimeProperty.parse("Created"), Duration.ZERO)),
            Optional.empty());

    @Test
    void limitsAChainByDefaultOnlyForChangeSetsUnderRetention() {
        assertThat(FULL_POLICY.getMaxChainLength(true)).isEqualTo(1);
        assertThat(CHANGE_SET_POLICY.getMaxChainLength(true)).isEqualTo(7);
        assertThat(CHANGE_SET_POLICY.getMaxChainLength(false)).isEqualTo(Integer.MAX_VALUE);
        assertThat(INCREMENTAL_POLICY.getMaxChainLength(true)).isEqualTo(Integer.MAX_VALUE);
        assertThat(new ChainPolicy(true, Optional.empty(), Optional.of(3)).getMaxChainLength(true))
                .isEqualTo(3);
    }

    @Test
    void rejectsAChainWithoutPropertyTypes() {
        Encoding untypedEncoding = new Encoding("csv", "none", List.of(Encoding.CSV_NO_TYPES));
        FULL_POLICY.requireCompatible(ALL_ENTITIES, untypedEncoding);
        assertThatThrownBy(() -> CHANGE_SET_POLICY.requireCompatible(ALL_ENTITIES, untypedEncoding))
                .hasMessageContaining("property types");
        assertThatThrownBy(() -> INCREMENTAL_POLICY.requireCompatible(ALL_ENTITIES, untypedEncoding))
                .hasMessageContaining("property types");
    }

    @Test
    void rejectsAChainWhoseFilterDependsOnTheStartTime() {
        Selection recentSelection = new Selection("Timestamp ge {start-7d}", List.of(), "");
        FULL_POLICY.requireCompatible(recentSelection, PARQUET);
        assertThatThrownBy(() -> CHANGE_SET_POLICY.requireCompatible(recentSelection, PARQUET))
                .hasMessageContaining("as deleted");
        assertThatThrownBy(() -> INCREMENTAL_POLICY.requireCompatible(recentSelection, PARQUET))
                .hasMessageContaining("own time window");
    }

    @Test
    void requiresTheTimePropertyInAProjection() {
        INCREMENTAL_POLICY.requireCompatible(new Selection("", List.of("Created"), ""), PARQUET);
        assertThatThrownBy(() -> INCREMENTAL_POLICY.requireCompatible(new Selection("", List.of("Total"), ""), PARQUET))
                .satisfies(
                        failure -> assertThat(ErrorHint.getArguments(failure)).containsExactly("Created"));
    }
}
