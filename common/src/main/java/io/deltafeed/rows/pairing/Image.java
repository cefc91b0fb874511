package io.deltafeed.rows.pairing;

import io.deltafeed.rows.RowPointer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A row as it was before a version or is after it, behind its key, in a slice of an array. */
@SuppressWarnings("ArrayRecordComponent") // Compared by compareTo alone.
record Image(
        byte[] bytes,
        int start,
        int rowStart,
        int end,
        boolean isAfter,
        @Nullable RowPointer pointer) implements Comparable<Image> {
    /** The object, and a reference to it. */
    static final int OVERHEAD_BYTES = 44;

    Image(byte[] bytes, int start, int rowStart, int end, boolean isAfter) {
        this(bytes, start, rowStart, end, isAfter, null);
    }

    /**
     * Positions rest on this order. It is total but for equal images, so it owes nothing to how they were read or
     * spilled. Shorter keys come first: counted ids then sort as numbers, and arrive nearly sorted.
     */
    @Override
    public int compareTo(Image other) {
        int order = Integer.compare(keyLength(), other.keyLength());
        order = order != 0 ? order : Arrays.compareUnsigned(bytes, start, end, other.bytes, other.start, other.end);
        order = order != 0 ? order : Boolean.compare(hasLoss(), other.hasLoss());
        return order != 0 ? order : Boolean.compare(isAfter, other.isAfter);
    }

    int compareKeys(Image other) {
        return compareKeys(bytes, start, rowStart, other.bytes, other.start, other.rowStart);
    }

    static int compareKeys(byte[] one, int start, int end, byte[] other, int otherStart, int otherEnd) {
        int order = Integer.compare(end - start, otherEnd - otherStart);
        return order != 0 ? order : Arrays.compareUnsigned(one, start, end, other, otherStart, otherEnd);
    }

    int length() {
        return end - start;
    }

    int keyLength() {
        return rowStart - start;
    }

    boolean hasKeyOf(Image other) {
        return Arrays.equals(bytes, start, rowStart, other.bytes, other.start, other.rowStart);
    }

    boolean hasRowOf(Image other) {
        return Arrays.equals(bytes, rowStart, end, other.bytes, other.rowStart, other.end)
                && hasLoss() == other.hasLoss();
    }

    Image onSide(boolean after) {
        return new Image(bytes, start, rowStart, end, after, pointer);
    }

    /** A copy, which keeps no larger array in memory. */
    Image detached() {
        return new Image(Arrays.copyOfRange(bytes, start, end), 0, keyLength(), length(), isAfter, pointer);
    }

    /** A value that the format cannot carry is written as null, and must not pass for one. */
    private boolean hasLoss() {
        return pointer != null && pointer.loss() != null;
    }
}
