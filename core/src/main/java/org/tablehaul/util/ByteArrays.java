package org.tablehaul.util;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads and compares short byte ranges, eight bytes at a time. */
public final class ByteArrays {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private ByteArrays() {}

    /** Reads the eight bytes at {@code offset} as a little-endian long. */
    public static long readLong(byte[] bytes, int offset) {
        return (long) LONGS.get(bytes, offset);
    }

    /**
     * Returns the length of the common prefix of two byte ranges. For short ranges it is faster than {@code
     * Arrays.mismatch}.
     */
    public static int getCommonPrefixLength(byte[] left, int leftOffset, byte[] right, int rightOffset, int length) {
        int prefixLength = 0;
        for (; prefixLength + Long.BYTES <= length; prefixLength += Long.BYTES) {
            long difference = readLong(left, leftOffset + prefixLength) ^ readLong(right, rightOffset + prefixLength);
            if (difference != 0) {
                return prefixLength + Long.numberOfTrailingZeros(difference) / Byte.SIZE;
            }
        }
        while (prefixLength < length && left[leftOffset + prefixLength] == right[rightOffset + prefixLength]) {
            prefixLength++;
        }
        return prefixLength;
    }

    /** Compares two ranges of {@code bytes} as unsigned bytes. */
    public static int compareUnsigned(byte[] bytes, int leftOffset, int leftLength, int rightOffset, int rightLength) {
        int minLength = Math.min(leftLength, rightLength);
        int prefixLength = getCommonPrefixLength(bytes, leftOffset, bytes, rightOffset, minLength);
        return prefixLength < minLength
                ? Byte.compareUnsigned(bytes[leftOffset + prefixLength], bytes[rightOffset + prefixLength])
                : leftLength - rightLength;
    }
}
