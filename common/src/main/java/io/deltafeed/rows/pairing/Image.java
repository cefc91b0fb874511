package io.deltafeed.rows.pairing;

import java.util.Arrays;
import java.util.Comparator;

/** A row as it was before a version or is after it, with its key. Both are JSON. */
@SuppressWarnings("ArrayRecordComponent") // Compared by ORDER alone, and too many to copy.
public record Image(byte[] key, byte[] row, boolean isAfter) {
    /** Objects and array headers. */
    private static final int OVERHEAD_BYTES = 72;

    /**
     * Total but for equal images, so the order owes nothing to how they were read or spilled. Shorter keys come first:
     * counted ids then sort as numbers, and arrive nearly sorted.
     */
    static final Comparator<Image> ORDER = (a, b) -> {
        int order = Integer.compare(a.key.length, b.key.length);
        order = order != 0 ? order : Arrays.compareUnsigned(a.key, b.key);
        order = order != 0 ? order : Arrays.compareUnsigned(a.row, b.row);
        return order != 0 ? order : Boolean.compare(a.isAfter, b.isAfter);
    };

    long heapBytes() {
        return (long) key.length + row.length + OVERHEAD_BYTES;
    }

    boolean hasKeyOf(Image other) {
        return Arrays.equals(key, other.key);
    }
}
