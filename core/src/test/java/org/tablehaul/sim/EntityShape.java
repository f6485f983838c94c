package org.tablehaul.sim;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tablehaul.entity.EdmType;

/** Which properties the entities of a generated table have. */
public enum EntityShape {
    /** An order with 13 properties, counting keys and Timestamp, of all eight types. */
    TYPICAL,
    /** One Int32. */
    NARROW,
    /** 250 properties. */
    WIDE,
    /** About 4 out of 200 properties. */
    SPARSE,
    /** Fifteen Binary properties of nearly 64 KiB. */
    NEAR_ONE_MIB,
    /** Twenty properties that start at successive keys, and one whose type changes along the keys. */
    DRIFTING,
    /** As TYPICAL, but the last entity has one more property, and a String where the others have an Int32. */
    CHANGING_AT_THE_END;

    /** Matches one in every 1,000 consecutive entities, in every shape. */
    public static final String SELECTIVE_FILTER = "Lot eq 7";

    private static final List<EdmType> TYPES = List.of(EdmType.values());

    List<Field> createFields(long entityCount) {
        Stream<Field> shapeFields = switch (this) {
            case TYPICAL -> Stream.concat(createOrderFields(), Stream.of(Field.createRandom("Qty", EdmType.INT32)));
            case NARROW -> Stream.empty();
            case WIDE -> IntStream.range(0, 249).mapToObj(EntityShape::createNumberedField);
            case SPARSE ->
                IntStream.range(0, 200)
                        .mapToObj(fieldIndex -> createNumberedField(fieldIndex)
                                .withCondition(index -> Checksum.computeRandom(index * 200 + fieldIndex, 50) == 0));
            case NEAR_ONE_MIB ->
                IntStream.range(0, 15)
                        .mapToObj(fieldIndex -> new Field(
                                "Chunk" + fieldIndex, EdmType.BINARY, Field.generateBase64(fieldIndex, 87_000)));
            case DRIFTING ->
                Stream.concat(
                        IntStream.range(0, 20)
                                .mapToObj(fieldIndex -> createNumberedField(fieldIndex)
                                        .withCondition(index -> index * 21 / entityCount > fieldIndex)),
                        TYPES.stream()
                                .map(type -> Field.createRandom("V", type)
                                        .withCondition(index ->
                                                TYPES.get((int) ((index * 8 / entityCount + 1) % 8)) == type)));
            case CHANGING_AT_THE_END ->
                Stream.concat(
                        createOrderFields(),
                        Stream.of(
                                Field.createRandom("Qty", EdmType.INT32)
                                        .withCondition(index -> index < entityCount - 1),
                                Field.createRandom("Qty", EdmType.STRING)
                                        .withCondition(index -> index == entityCount - 1),
                                Field.createRandom("Late", EdmType.INT64)
                                        .withCondition(index -> index == entityCount - 1)));
        };
        Field lotField = new Field("Lot", EdmType.INT32, (index, out) -> out.addNumber(index * 387 % 1000));
        return Stream.concat(Stream.of(lotField), shapeFields).toList();
    }

    private static Stream<Field> createOrderFields() {
        return Stream.of(
                new Field(
                        "State",
                        EdmType.STRING,
                        Field.createChoiceWriter(0, "new", "paid", "sent", "sent", "sent", "returned")),
                Field.createRandom("Item", EdmType.STRING),
                Field.createRandom("Price", EdmType.DOUBLE),
                Field.createRandom("Gift", EdmType.BOOLEAN),
                Field.createRandom("Due", EdmType.DATE_TIME),
                Field.createRandom("Seq", EdmType.INT64),
                Field.createRandom("Ref", EdmType.GUID),
                Field.createRandom("Tag", EdmType.BINARY));
    }

    private static Field createNumberedField(int fieldIndex) {
        return Field.createRandom("P" + fieldIndex, TYPES.get(fieldIndex % TYPES.size()));
    }
}
