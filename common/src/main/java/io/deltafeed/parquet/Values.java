package io.deltafeed.parquet;

import java.nio.ByteBuffer;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Values as Parquet stores them. A number is its bits, and a boolean 0 or 1. Bytes are a slice of a page or a
 * dictionary, and are not copied.
 */
public final class Values {
    private static final int BYTES_PER_SLICE = 16;

    public final long[] numbers;
    public final byte[][] arrays;
    public final int[] starts;
    public final int[] lengths;

    public Values(PrimitiveTypeName type, int count) {
        int slices = holdsBytes(type) ? count : 0;
        this.numbers = new long[count - slices];
        this.arrays = new byte[slices][];
        this.starts = new int[slices];
        this.lengths = new int[slices];
    }

    public static long bytes(PrimitiveTypeName type, int count) {
        return (long) count * (holdsBytes(type) ? BYTES_PER_SLICE : Long.BYTES);
    }

    public void setBytes(int index, byte[] array, int start, int length) {
        arrays[index] = array;
        starts[index] = start;
        lengths[index] = length;
    }

    public ByteBuffer bytesAt(int index) {
        return ByteBuffer.wrap(arrays[index], starts[index], lengths[index]).slice();
    }

    void move(int from, int to) {
        if (arrays.length == 0) {
            numbers[to] = numbers[from];
        } else {
            setBytes(to, arrays[from], starts[from], lengths[from]);
        }
    }

    private static boolean holdsBytes(PrimitiveTypeName type) {
        return type.javaType == Binary.class;
    }
}
