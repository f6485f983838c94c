package org.tablehaul.client.json;

import java.util.Arrays;
import org.tablehaul.util.ByteArrays;

/** The bytes of a previously parsed JSON string, quotes included, which can be compared with input eight at a time. */
final class EncodedName {
    /** Matches no input. */
    static final EncodedName NONE = new EncodedName();

    private final long[] words;
    private final long lastWordMask;
    private final int length;

    private EncodedName() {
        words = new long[] {-1};
        lastWordMask = 0;
        length = 0;
    }

    EncodedName(byte[] bytes, int startOffset, int endOffset) {
        length = endOffset - startOffset;
        words = new long[(length + Long.BYTES - 1) / Long.BYTES];
        lastWordMask = -1L >>> ((words.length * Long.BYTES - length) * Byte.SIZE);
        byte[] paddedBytes = Arrays.copyOfRange(bytes, startOffset, startOffset + words.length * Long.BYTES);
        for (int i = 0; i < words.length; i++) {
            words[i] = ByteArrays.readLong(paddedBytes, i * Long.BYTES);
        }
        words[words.length - 1] &= lastWordMask;
    }

    int length() {
        return length;
    }

    /**
     * Whether {@code bytes} contains this name at {@code offset}. Reads no further than the word with the first
     * difference.
     */
    boolean matchesAt(byte[] bytes, int offset) {
        int lastIndex = words.length - 1;
        for (int i = 0; i < lastIndex; i++) {
            if (ByteArrays.readLong(bytes, offset + i * Long.BYTES) != words[i]) {
                return false;
            }
        }
        return (ByteArrays.readLong(bytes, offset + lastIndex * Long.BYTES) & lastWordMask) == words[lastIndex];
    }
}
