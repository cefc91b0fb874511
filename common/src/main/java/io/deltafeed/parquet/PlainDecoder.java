package io.deltafeed.parquet;

import io.deltafeed.runtime.Memory;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Values that are stored one after another. */
final class PlainDecoder implements ValueDecoder {
    private static final int INT96_BYTES = 12;

    private final PrimitiveType type;
    private final ByteBuffer in;
    private int booleansRead;

    PlainDecoder(PrimitiveType type, ByteBuffer data) {
        this.type = type;
        this.in = data.slice().order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Undoes {@code BYTE_STREAM_SPLIT}, which stores the first byte of every value, then the second, and so on. */
    static ByteBuffer joinStreams(PrimitiveType type, ByteBuffer data, Memory memory) throws IOException {
        int width = width(type);
        if (width <= 0 || data.remaining() % width != 0) {
            throw new IOException("a page's byte streams do not fit its type");
        }
        int count = data.remaining() / width;
        memory.reserve(data.remaining());
        byte[] joined = new byte[data.remaining()];
        for (int stream = 0; stream < width; stream++) {
            for (int value = 0; value < count; value++) {
                joined[value * width + stream] = data.get();
            }
        }
        return ByteBuffer.wrap(joined);
    }

    @Override
    public void read(Values into, int at, int count, Memory memory) throws IOException {
        switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> booleans(into.numbers, at, at + count);
            case INT32, FLOAT -> ints(into.numbers, at, at + count);
            case INT64, DOUBLE -> {
                in.asLongBuffer().get(into.numbers, at, count);
                in.position(in.position() + count * Long.BYTES);
            }
            case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> slices(into, at, at + count);
        }
    }

    private void booleans(long[] into, int from, int to) {
        for (int i = from; i < to; i++, booleansRead++) {
            into[i] = in.get(booleansRead >>> 3) >> (booleansRead & 7) & 1;
        }
    }

    private void ints(long[] into, int from, int to) {
        for (int i = from; i < to; i++) {
            into[i] = in.getInt();
        }
    }

    @SuppressWarnings("ByteBufferBackingArray") // The start that take gives includes the array's offset.
    private void slices(Values into, int from, int to) throws IOException {
        boolean hasLengths = type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY;
        int width = width(type);
        Arrays.fill(into.arrays, from, to, in.array());
        for (int i = from; i < to; i++) {
            int length = hasLengths ? in.getInt() : width;
            into.starts[i] = take(in, length);
            into.lengths[i] = length;
        }
    }

    /** Moves past a value, and gives its start in the buffer's array. */
    static int take(ByteBuffer page, int length) throws EOFException {
        if (length < 0 || length > page.remaining()) {
            throw new EOFException("a value runs past the end of its page");
        }
        int start = page.position();
        page.position(start + length);
        return page.arrayOffset() + start;
    }

    /** 0 for a type whose values do not all take the same number of bytes. */
    private static int width(PrimitiveType type) {
        return switch (type.getPrimitiveTypeName()) {
            case INT32, FLOAT -> Integer.BYTES;
            case INT64, DOUBLE -> Long.BYTES;
            case INT96 -> INT96_BYTES;
            case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
            case BOOLEAN, BINARY -> 0;
        };
    }
}
