package org.tablehaul.sim.server;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tablehaul.entity.EdmType;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.ErrorResponseException;

/** Reads an entity's JSON as strictly as the service does. */
public final class EntityReader {
    private static final JsonFactory JSON = new JsonFactory();
    private static final String ANNOTATION = "@odata.type";
    private static final Map<String, EdmType> TYPES =
            Stream.of(EdmType.values()).collect(Collectors.toMap(EdmType::wireName, type -> type));

    private record Scalar(JsonToken token, String text) {}

    private EntityReader() {}

    /** Returns the non-null properties, including the keys. */
    public static Map<String, Value> readProperties(byte[] json) {
        Map<String, Scalar> scalars = new LinkedHashMap<>();
        Map<String, Scalar> annotations = new HashMap<>();
        try (JsonParser parser = JSON.createParser(json)) {
            requireCondition(parser.nextToken() == JsonToken.START_OBJECT);
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                Scalar scalar = new Scalar(parser.nextToken(), parser.getText());
                requireCondition(scalar.token.isScalarValue());
                if (name.endsWith(ANNOTATION)) {
                    annotations.put(name.substring(0, name.length() - ANNOTATION.length()), scalar);
                } else if (!name.startsWith("odata.") && scalars.put(name, scalar) != null) {
                    throw new ErrorResponseException(
                            400, "DuplicatePropertiesSpecified", "A property is specified more than one time.");
                }
            }
            requireCondition(parser.nextToken() == null);
            Map<String, Value> values = new LinkedHashMap<>();
            scalars.forEach((name, scalar) -> {
                if (scalar.token != JsonToken.VALUE_NULL) {
                    Scalar annotation = annotations.get(name);
                    values.put(
                            name,
                            parseValue(
                                    annotation == null ? inferType(scalar.token) : TYPES.get(annotation.text), scalar));
                }
            });
            return values;
        } catch (IOException | IllegalArgumentException e) {
            throw ErrorResponseException.createInvalidInput("An error occurred while processing this request.");
        }
    }

    private static EdmType inferType(JsonToken token) {
        return switch (token) {
            case VALUE_NUMBER_INT -> EdmType.INT32;
            case VALUE_NUMBER_FLOAT -> EdmType.DOUBLE;
            case VALUE_TRUE, VALUE_FALSE -> EdmType.BOOLEAN;
            default -> EdmType.STRING;
        };
    }

    private static Value parseValue(@Nullable EdmType type, Scalar scalar) {
        requireCondition(type != null);
        requireCondition(scalar.token == JsonToken.VALUE_STRING
                || inferType(scalar.token) == type
                || (type == EdmType.DOUBLE && scalar.token.isNumeric()));
        return Value.parse(type, scalar.text);
    }

    private static void requireCondition(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException();
        }
    }
}
