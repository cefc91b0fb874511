package io.deltafeed.vector;

import io.deltafeed.parquet.Values;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Map;
import org.apache.parquet.variant.Variant;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column in a batch, by index. The column's Delta type says which kind of vector it has. What a
 * vector holds at the index of a null means nothing.
 */
public abstract sealed class Vector {
    /** Null if no value is. */
    private final boolean @Nullable [] nulls;

    private Vector(boolean @Nullable [] nulls) {
        this.nulls = nulls;
    }

    public final boolean isNull(int index) {
        return nulls != null && nulls[index];
    }

    /** Null if no value is. Not to be changed. */
    public final boolean @Nullable [] nulls() {
        return nulls;
    }

    /** For a column of any type that has nothing but nulls. */
    public static final class Nulls extends Vector {
        public Nulls(int size) {
            super(allTrue(size));
        }

        private static boolean[] allTrue(int size) {
            boolean[] all = new boolean[size];
            Arrays.fill(all, true);
            return all;
        }
    }

    /** Whole numbers; booleans as 0 and 1; dates as days, and timestamps as microseconds, since 1970. */
    public static final class Longs extends Vector {
        private final long[] values;

        public Longs(boolean @Nullable [] nulls, long[] values) {
            super(nulls);
            this.values = values;
        }

        public long get(int index) {
            return values[index];
        }
    }

    /** Doubles, and floats, each of which is a double too. */
    public static final class Doubles extends Vector {
        private final double[] values;

        public Doubles(boolean @Nullable [] nulls, double[] values) {
            super(nulls);
            this.values = values;
        }

        public double get(int index) {
            return values[index];
        }
    }

    /** Decimals without their point, in the scale of their column. */
    public static final class Decimals extends Vector {
        private final long[] unscaled;
        private final Map<Integer, BigInteger> beyondLong;

        public Decimals(boolean @Nullable [] nulls, long[] unscaled, Map<Integer, BigInteger> beyondLong) {
            super(nulls);
            this.unscaled = unscaled;
            this.beyondLong = beyondLong;
        }

        public boolean fitsLong(int index) {
            return beyondLong.isEmpty() || !beyondLong.containsKey(index);
        }

        /** Only where it {@link #fitsLong}. */
        public long unscaledLong(int index) {
            return unscaled[index];
        }

        public BigInteger unscaled(int index) {
            return beyondLong.getOrDefault(index, BigInteger.valueOf(unscaled[index]));
        }
    }

    /** Binary values, and strings as the UTF-8 that is stored, which may be malformed. Each is a slice of an array. */
    public static final class Bytes extends Vector {
        private final Values slices;

        public Bytes(boolean @Nullable [] nulls, Values slices) {
            super(nulls);
            this.slices = slices;
        }

        public byte[] array(int index) {
            return slices.arrays[index];
        }

        public int start(int index) {
            return slices.starts[index];
        }

        public int length(int index) {
            return slices.lengths[index];
        }

        public byte[] copy(int index) {
            return Arrays.copyOfRange(array(index), start(index), start(index) + length(index));
        }
    }

    /** Variants in Parquet's binary form, put together again if they were shredded. */
    public static final class Variants extends Vector {
        private final Variant[] values;

        public Variants(boolean @Nullable [] nulls, Variant[] values) {
            super(nulls);
            this.values = values;
        }

        public Variant get(int index) {
            return values[index];
        }
    }

    /** A struct's fields have their values at the struct's own index. */
    public static final class Structs extends Vector {
        private final Vector[] fields;

        public Structs(boolean @Nullable [] nulls, Vector[] fields) {
            super(nulls);
            this.fields = fields;
        }

        public Vector field(int position) {
            return fields[position];
        }

        /** With another vector for one field. */
        public Structs with(int position, Vector field) {
            Vector[] changed = fields.clone();
            changed[position] = field;
            return new Structs(nulls(), changed);
        }
    }

    /** Arrays, and maps, whose items are structs of a key and a value. */
    public static final class Lists extends Vector {
        private final int[] starts;
        private final int[] counts;
        private final Vector items;

        public Lists(boolean @Nullable [] nulls, int[] starts, int[] counts, Vector items) {
            super(nulls);
            this.starts = starts;
            this.counts = counts;
            this.items = items;
        }

        /** The index in {@link #items} of the list's first. */
        public int start(int index) {
            return starts[index];
        }

        public int count(int index) {
            return counts[index];
        }

        public Vector items() {
            return items;
        }

        public Lists withItems(Vector changed) {
            return new Lists(nulls(), starts, counts, changed);
        }
    }
}
