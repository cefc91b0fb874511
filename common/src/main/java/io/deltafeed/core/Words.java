package io.deltafeed.core;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Eight bytes of text in one {@code long}, the first in its lowest byte, so that they are handled all at once. */
public final class Words {
    /** The least number that has more than eight digits. */
    public static final int NINE_DIGITS = 100_000_000;

    private static final VarHandle IN_ARRAY =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101_0101_0101_0101L;
    private static final long TOP_BITS = 0x8080_8080_8080_8080L;
    private static final long ZERO_DIGITS = '0' * ONES;

    private Words() {}

    /** Of up to eight bytes. */
    public static long of(byte[] text) {
        return read(Arrays.copyOf(text, Long.BYTES), 0);
    }

    /** A number from 0 to 99,999,999, padded with zeros. It is halved thrice: into fours, pairs and single digits. */
    public static long digits(int value) {
        long fours = (value / 10_000) | ((long) (value % 10_000) << 32);
        long hundreds = ((fours * 10_486) >>> 20) & 0x7F_0000_007FL;
        long pairs = hundreds | ((fours - 100 * hundreds) << 16);
        long tens = ((pairs * 103) >>> 10) & 0x000F_000F_000F_000FL;
        return ZERO_DIGITS | tens | ((pairs - 10 * tens) << 8);
    }

    /** That many bytes of a word, from an index on. */
    public static long part(long word, int from, int count) {
        return (word >>> (Byte.SIZE * from)) & (-1L >>> (Byte.SIZE * (Long.BYTES - count)));
    }

    /** Some bytes of one word, and behind them those of another. */
    public static long join(long first, int firstCount, long second) {
        return first | (second << (Byte.SIZE * firstCount));
    }

    /** How many zeros its digits begin with. */
    public static int leadingZeros(long digits) {
        return Long.numberOfTrailingZeros(digits ^ ZERO_DIGITS) / Byte.SIZE;
    }

    /** How many zeros its digits end with. */
    public static int trailingZeros(long digits) {
        return Long.numberOfLeadingZeros(digits ^ ZERO_DIGITS) / Byte.SIZE;
    }

    public static boolean isAscii(byte[] array, int offset, int length) {
        long bits = 0;
        int i = 0;
        for (; i + Long.BYTES <= length; i += Long.BYTES) {
            bits |= read(array, offset + i);
        }
        for (; i < length; i++) {
            bits |= array[offset + i];
        }
        return (bits & TOP_BITS) == 0;
    }

    /** Whether each byte is ASCII that a JSON string holds as it is. A subtraction sets the top bit where one is not. */
    static boolean isPlain(long word) {
        long special = word | (word - ' ' * ONES) | ((word ^ ('"' * ONES)) - ONES) | ((word ^ ('\\' * ONES)) - ONES);
        return (special & TOP_BITS) == 0;
    }

    static long read(byte[] array, int offset) {
        return (long) IN_ARRAY.get(array, offset);
    }

    static void write(byte[] array, int offset, long word) {
        IN_ARRAY.set(array, offset, word);
    }
}
