package org.tablehaul.sim.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tablehaul.entity.EdmType;
import org.tablehaul.entity.Entity;
import org.tablehaul.entity.EntityKey;
import org.tablehaul.entity.Value;
import org.tablehaul.sim.ByteBuilder;
import org.tablehaul.sim.ErrorResponseException;
import org.tablehaul.sim.Limits;
import org.tablehaul.sim.Request;
import org.tablehaul.sim.Row;

/** Writes entities in minimalmetadata JSON. */
public final class EntityWriter {
    private static final byte[] ETAG = "\"odata.etag\":\"W/\\\"datetime'".getBytes(US_ASCII);
    private static final byte[] COLON = "%3A".getBytes(US_ASCII);
    private static final byte[] ETAG_END = "'\\\"\"".getBytes(US_ASCII);
    private static final byte[] PARTITION_KEY = ",\"PartitionKey\":".getBytes(US_ASCII);
    private static final byte[] ROW_KEY = ",\"RowKey\":".getBytes(US_ASCII);
    private static final byte[] TIMESTAMP = ",\"Timestamp\":\"".getBytes(US_ASCII);
    private static final int FIRST_COLON = "2027-01-02T03".length();

    private final List<String> selectedProperties;
    private final boolean isCosmos;

    /** Reads {@code $select} from the request. */
    EntityWriter(Request request, boolean isCosmos) {
        String selectParameter = request.getQueryParameters().getOrDefault("$select", "");
        selectedProperties = selectParameter.isEmpty() || selectParameter.equals("*")
                ? List.of()
                : Stream.of(selectParameter.split(",", -1))
                        .map(String::strip)
                        .distinct()
                        .toList();
        if (selectedProperties.size() > 255 || !selectedProperties.stream().allMatch(Limits::isPropertyName)) {
            throw ErrorResponseException.createInvalidInput("The $select option is not valid.");
        }
        this.isCosmos = isCosmos;
    }

    public static String formatEtag(Row row) {
        return "W/\"datetime'"
                + new ByteBuilder().addDateTime(row.getTimestamp()).toString().replace(":", "%3A") + "'\"";
    }

    /** Writes the members of the entity's JSON object, without the braces. */
    void writeEntity(Row row, ByteBuilder out) {
        int start = out.add(ETAG).size();
        int end = writeEscapedTimestamp(row.getTimestamp(), out);
        out.add(ETAG_END);
        if (isCosmos || !selectedProperties.isEmpty()) {
            writeSelectedProperties(row, out);
            return;
        }
        out.add(PARTITION_KEY)
                .addQuoted(row.getKey().partitionKey())
                .add(ROW_KEY)
                .addQuoted(row.getKey().rowKey())
                .add(TIMESTAMP);
        int colonIndex = start + FIRST_COLON;
        out.addCopy(start, colonIndex)
                .add(':')
                .addCopy(colonIndex + 3, colonIndex + 5)
                .add(':')
                .addCopy(colonIndex + 8, end)
                .add('"');
        row.writeProperties(out);
    }

    private static int writeEscapedTimestamp(long ticks, ByteBuilder out) {
        byte[] timestampBytes = new ByteBuilder().addDateTime(ticks).toArray();
        out.add(timestampBytes, 0, FIRST_COLON)
                .add(COLON)
                .add(timestampBytes, FIRST_COLON + 1, 2)
                .add(COLON);
        return out.add(timestampBytes, FIRST_COLON + 4, timestampBytes.length - FIRST_COLON - 4)
                .size();
    }

    private void writeSelectedProperties(Row row, ByteBuilder out) {
        Map<String, Value> values = new LinkedHashMap<>();
        values.put(EntityKey.PARTITION_KEY, row.getProperty(EntityKey.PARTITION_KEY));
        values.put(EntityKey.ROW_KEY, row.getProperty(EntityKey.ROW_KEY));
        values.putAll(row.getProperties());
        values.put(Entity.TIMESTAMP, row.getProperty(Entity.TIMESTAMP));
        for (String name : selectedProperties.isEmpty() ? values.keySet() : selectedProperties) {
            Value value = values.get(name);
            if (value == null) {
                writeName(name, null, out).add("null");
            } else if (value.type() == EdmType.DATE_TIME) {
                writeName(name, name.equals(Entity.TIMESTAMP) ? null : EdmType.DATE_TIME, out)
                        .add('"');
                (isCosmos ? out.addFullDateTime(value.number()) : out.addDateTime(value.number())).add('"');
            } else {
                writeProperty(name, value, out);
            }
        }
    }

    public static boolean isAnnotated(EdmType type) {
        return type == EdmType.INT64 || type == EdmType.DATE_TIME || type == EdmType.GUID || type == EdmType.BINARY;
    }

    public static ByteBuilder writeName(String name, @Nullable EdmType annotation, ByteBuilder out) {
        if (annotation != null) {
            out.add(',').add('"').addEscaped(name).add("@odata.type\":").addQuoted(annotation.wireName());
        }
        return out.add(',').addQuoted(name).add(':');
    }

    public static void writeProperty(String name, Value value, ByteBuilder out) {
        EdmType type = value.type();
        double number = Double.longBitsToDouble(value.number());
        boolean isNonFinite = type == EdmType.DOUBLE && !Double.isFinite(number);
        writeName(name, isNonFinite || isAnnotated(type) ? type : null, out);
        switch (type) {
            case STRING, GUID, BINARY -> out.addQuoted(value.content());
            case INT32 -> out.add(Long.toString(value.number()));
            case INT64 -> out.addQuoted(Long.toString(value.number()));
            case BOOLEAN -> out.add(value.number() == 0 ? "false" : "true");
            case DATE_TIME -> out.add('"').addDateTime(value.number()).add('"');
            case DOUBLE -> out.add(isNonFinite ? "\"" + number + "\"" : formatDouble(number));
        }
    }

    /** Formats {@code number} as .NET does, with ".0" after an integer: 5.0, 7000000000.0, 1E+24, 1.5E-07. */
    private static String formatDouble(double number) {
        String text = Double.toString(number);
        int exponentIndex = text.indexOf('E');
        if (exponentIndex < 0) {
            return text;
        }
        int exponent = Integer.parseInt(text.substring(exponentIndex + 1));
        if (exponent >= 15 || exponent < -4) {
            return text.substring(0, exponentIndex).replaceFirst("\\.0$", "")
                    + String.format(Locale.ROOT, "E%+03d", exponent);
        }
        String plainText = new BigDecimal(text).stripTrailingZeros().toPlainString();
        return plainText.contains(".") ? plainText : plainText + ".0";
    }
}
