package org.tablehaul.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.tablehaul.base.Failure;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityBlock;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.testing.EdgeCaseEntities;
import org.tablehaul.util.Json;

class TableSchemaTest {
    private static final Value INT32_ONE = Value.ofInt32(1);

    private static EntityBlock createBlock(Stream<Map<String, Value>> rows) {
        return EntityBlock.of(
                rows.map(row -> new Entity(new EntityKey("p", "r"), row)).toList());
    }

    private static TableSchema inferSchema(Value... values) {
        return TableSchema.EMPTY.widen(createBlock(Stream.of(values).map(value -> Map.of("V", value))));
    }

    @Test
    void severalTypesShareTheNarrowestExactColumn() {
        assertThat(Stream.of(
                                inferSchema(INT32_ONE, Value.ofInt64(1)),
                                inferSchema(INT32_ONE, Value.ofDouble(1)),
                                inferSchema(Value.ofInt64(1), Value.ofDouble(1)),
                                inferSchema(INT32_ONE, Value.ofBoolean(true)))
                        .map(schema -> schema.listColumns().get(3).type()))
                .containsExactly(ColumnType.INT64, ColumnType.DOUBLE, ColumnType.STRING, ColumnType.STRING);
        assertThat(inferSchema(INT32_ONE, Value.ofInt64(1)).listMixedProperties())
                .containsExactly("V");
    }

    @Test
    void ticksGetAColumnOnlyWhereAValueNeedsIt() {
        assertThat(inferSchema(Value.ofDateTime(10)).listColumns())
                .extracting(ColumnSpec::name)
                .endsWith("Timestamp", "V");
        assertThat(inferSchema(Value.ofDateTime(-1)).listColumns())
                .extracting(ColumnSpec::name)
                .endsWith("V", "V__ticks");
        assertThat(inferSchema(Value.ofDateTime(1)).widen(inferSchema(INT32_ONE)))
                .isEqualTo(inferSchema(INT32_ONE, Value.ofDateTime(10)));
    }

    @Test
    void conflictingAndInvalidNamesAreReplaced() {
        TableSchema schema = inferSchema(INT32_ONE, Value.ofString(""))
                .widen(createBlock(Stream.of("v", "V_2", "V__type", "a-b", "a b", "1a", "", "rowkey", "名前")
                        .map(name -> Map.of(name, INT32_ONE))));
        assertThat(schema.listColumns())
                .extracting(column -> column.property() + ">" + column.name())
                .containsExactly(
                        "PartitionKey>PartitionKey",
                        "RowKey>RowKey",
                        "Timestamp>Timestamp",
                        ">_",
                        "1a>_1a",
                        "V>V",
                        "V>V__type",
                        "V_2>V_2",
                        "V__type>V__type_2",
                        "a b>a_b",
                        "a-b>a_b_2",
                        "rowkey>rowkey_2",
                        "v>v_3",
                        "名前>名前");
    }

    @Test
    void wideningWithoutChangeReturnsTheSameInstance() {
        EntityBlock block = EntityBlock.of(EdgeCaseEntities.getAllEntities());
        TableSchema schema = TableSchema.EMPTY.widen(block);
        assertThat(schema.widen(block)).isSameAs(schema);
        assertThat(schema.widen(TableSchema.EMPTY)).isSameAs(schema);
    }

    @Test
    void storedFormsAreStable() {
        TableSchema schema = inferSchema(Value.ofDateTime(1));
        assertThat(Json.write(schema)).isEqualTo("""
                {"properties":{"PartitionKey":"String","RowKey":"String","Timestamp":"DateTime","V":"DateTime+ticks"}}""");
        assertThat(Json.write(schema.listColumns().get(4))).isEqualTo("""
                {"name":"V__ticks","property":"V","role":"ticks","type":"int32","propertyTypes":["DateTime"]}""");
    }

    @Test
    void roundTripsThroughJsonAndColumns() {
        TableSchema schema = TableSchema.EMPTY.widen(EntityBlock.of(EdgeCaseEntities.getAllEntities()));
        assertThat(Json.read(Json.write(schema), TableSchema.class, "it")).isEqualTo(schema);
        assertThat(TableSchema.of(schema.listColumns())).isEqualTo(schema);
        assertThatThrownBy(() -> Json.read("{}", TableSchema.class, "the checkpoint"))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("the checkpoint is corrupt");
    }

    @Test
    void differentSchemasHaveDifferentFingerprints() {
        assertThat(List.of(
                        TableSchema.EMPTY,
                        inferSchema(INT32_ONE),
                        inferSchema(Value.ofDateTime(0)),
                        inferSchema(Value.ofDateTime(1))))
                .extracting(TableSchema::computeFingerprint)
                .doesNotHaveDuplicates();
    }

    @Test
    void exceedingThePropertyLimitIsRejected() {
        TableSchema fullSchema =
                TableSchema.EMPTY.widen(createBlock(Stream.of(IntStream.range(0, TableSchema.MAX_PROPERTIES)
                        .boxed()
                        .collect(Collectors.toMap(propertyIndex -> "P" + propertyIndex, propertyIndex -> INT32_ONE)))));
        assertThatThrownBy(() -> fullSchema.widen(inferSchema(INT32_ONE)))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("10000");
    }
}
