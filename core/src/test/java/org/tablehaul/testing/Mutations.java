package org.tablehaul.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Applies small random mutations to a valid sample. */
public final class Mutations {
    private static final ObjectMapper MAPPER = new ObjectMapper();
    private static final byte[] SPECIAL_BYTES = "\",;\t|\r\n\0 '@%-+.eE/:09{}[]()=\\#".getBytes(UTF_8);
    private static final List<String> EDGE_CASE_VALUES = List.of(
            "null",
            "true",
            "0",
            "-1",
            "1.5",
            "2147483648",
            "9223372036854775807",
            "-9223372036854775808",
            "1e999",
            "9".repeat(2000),
            "[]",
            "{}",
            "[null]",
            "\"\"",
            "\"..\"",
            "\"../outside\"",
            "\"\\u0000\"",
            "\"\\ud83d\"",
            "\"+1000000000-12-31T23:59:59Z\"",
            '"' + "x".repeat(70_000) + '"',
            "[".repeat(20_000) + "]".repeat(20_000),
            "{\"a\":".repeat(900) + 1 + "}".repeat(900));

    /** The position of a node: its name in an object, or else its index in an array. */
    private record NodePosition(JsonNode parent, String name, int index, JsonNode node) {
        void replaceNode(JsonNode value) {
            if (parent instanceof ObjectNode objectNode) {
                objectNode.set(name, value);
            } else {
                ((ArrayNode) parent).set(index, value);
            }
        }

        void removeNode() {
            if (parent instanceof ObjectNode objectNode) {
                objectNode.remove(name);
            } else {
                ((ArrayNode) parent).remove(index);
            }
        }

        void duplicateNode() {
            if (parent instanceof ObjectNode objectNode) {
                objectNode.putRawValue(name, new RawValue(node + ",\"" + name + "\":" + node));
            } else {
                ((ArrayNode) parent).insert(index, node.deepCopy());
            }
        }
    }

    private Mutations() {}

    /** Flips, replaces, deletes, duplicates or swaps a few bytes, or truncates {@code sample}. */
    public static byte[] mutateBytes(byte[] sample, Random random) {
        byte[] bytes = sample;
        for (int remainingCount = 1 + random.nextInt(3); remainingCount > 0 && bytes.length > 0; remainingCount--) {
            // Favours the first four bytes, which determine the encoding or format.
            int offset = random.nextInt(random.nextInt(16) == 0 ? Math.min(4, bytes.length) : bytes.length);
            int spanLength = Math.min(bytes.length - offset, random.nextInt(random.nextInt(8) == 0 ? 400 : 3));
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            out.write(bytes, 0, offset);
            switch (random.nextInt(10)) {
                case 0 -> out.write(random.nextInt(256));
                case 1 -> out.write(bytes[offset] ^ (1 << random.nextInt(8)));
                case 2, 3, 4 -> out.write(SPECIAL_BYTES[random.nextInt(SPECIAL_BYTES.length)]);
                case 5 -> out.write(bytes, random.nextInt(bytes.length - spanLength + 1), spanLength);
                case 6 -> {
                    for (int repeatCount = random.nextInt(8) == 0 ? 200 : 2; repeatCount > 0; repeatCount--) {
                        out.write(bytes, offset, spanLength);
                    }
                }
                case 7 -> {
                    out.write(bytes, offset + spanLength / 2, spanLength - spanLength / 2);
                    out.write(bytes, offset, spanLength / 2);
                }
                case 8 -> spanLength = random.nextBoolean() ? bytes.length - offset : spanLength;
                default -> {}
            }
            out.write(bytes, offset + spanLength, bytes.length - offset - spanLength);
            bytes = out.toByteArray();
        }
        return bytes;
    }

    /** Deletes or duplicates one node, swaps two, or replaces one with an edge-case value. */
    public static byte[] mutateNodes(byte[] json, Random random) throws IOException {
        JsonNode root = MAPPER.readTree(json);
        List<NodePosition> positions = new ArrayList<>();
        collectPositions(root, positions);
        NodePosition position = positions.get(random.nextInt(positions.size()));
        switch (random.nextInt(6)) {
            case 0 -> position.removeNode();
            case 1 -> position.duplicateNode();
            case 2 -> {
                NodePosition otherPosition = positions.get(random.nextInt(positions.size()));
                position.replaceNode(otherPosition.node.deepCopy());
                otherPosition.replaceNode(position.node.deepCopy());
            }
            default ->
                position.replaceNode(MAPPER.getNodeFactory()
                        .rawValueNode(new RawValue(EDGE_CASE_VALUES.get(random.nextInt(EDGE_CASE_VALUES.size())))));
        }
        return MAPPER.writeValueAsString(root).getBytes(UTF_8);
    }

    private static void collectPositions(JsonNode parent, List<NodePosition> positions) {
        if (parent.isObject()) {
            parent.properties()
                    .forEach(member -> positions.add(new NodePosition(parent, member.getKey(), 0, member.getValue())));
        } else {
            IntStream.range(0, parent.size())
                    .forEach(i -> positions.add(new NodePosition(parent, "", i, parent.get(i))));
        }
        parent.forEach(child -> collectPositions(child, positions));
    }
}
