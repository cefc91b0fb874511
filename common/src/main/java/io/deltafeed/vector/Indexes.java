package io.deltafeed.vector;

import java.util.Arrays;
import java.util.function.IntPredicate;

/** Lists of a vector's indexes. These run for each row, where a stream would cost more than the test. */
public final class Indexes {
    private Indexes() {}

    public static int[] upTo(int count) {
        int[] all = new int[count];
        Arrays.setAll(all, index -> index);
        return all;
    }

    public static int[] where(int[] indexes, IntPredicate test) {
        int[] passing = new int[indexes.length];
        int count = 0;
        for (int index : indexes) {
            if (test.test(index)) {
                passing[count++] = index;
            }
        }
        return count == indexes.length ? passing : Arrays.copyOf(passing, count);
    }
}
