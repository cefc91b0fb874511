package io.deltafeed.parquet;

import io.deltafeed.runtime.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The encodings that store differences. */
final class DeltaDecoders {
    private DeltaDecoders() {}

    static ValueDecoder numbers(PrimitiveType type, ByteBuffer data, int entries, Memory pageMemory)
            throws IOException {
        long[] numbers = DeltaBlocks.unpack(data, entries, pageMemory);
        if (type.getPrimitiveTypeName() == PrimitiveTypeName.INT32) {
            Arrays.setAll(numbers, i -> (int) numbers[i]);
        }
        LongBuffer left = LongBuffer.wrap(numbers);
        return (into, at, count, memory) -> left.get(into.numbers, at, count);
    }

    @SuppressWarnings("ByteBufferBackingArray") // The start that take gives includes the array's offset.
    static ValueDecoder slices(ByteBuffer data, int entries, Memory pageMemory) throws IOException {
        LongBuffer lengths = LongBuffer.wrap(DeltaBlocks.unpack(data, entries, pageMemory));
        return (into, at, count, memory) -> {
            for (int i = at; i < at + count; i++) {
                int length = (int) lengths.get();
                into.setBytes(i, data.array(), PlainDecoder.take(data, length), length);
            }
        };
    }

    static ValueDecoder prefixed(ByteBuffer data, int entries, Memory pageMemory) throws IOException {
        long[] prefixes = DeltaBlocks.unpack(data, entries, pageMemory);
        return new Prefixed(prefixes, DeltaBlocks.unpack(data, entries, pageMemory), data);
    }

    /** Each value begins with a part of the one before it. */
    private static final class Prefixed implements ValueDecoder {
        private final long[] prefixes;
        private final long[] suffixes;
        private final ByteBuffer data;
        private final int longestBytes;
        private byte[] previous = new byte[0];
        private int next;

        Prefixed(long[] prefixes, long[] suffixes, ByteBuffer data) {
            this.prefixes = prefixes;
            this.suffixes = suffixes;
            this.data = data;
            this.longestBytes = IntStream.range(0, prefixes.length)
                    .map(i -> (int) prefixes[i] + (int) suffixes[i])
                    .max()
                    .orElse(0);
        }

        @Override
        @SuppressWarnings("ByteBufferBackingArray") // The start that take gives includes the array's offset.
        public void read(Values into, int at, int count, Memory memory) throws IOException {
            for (int i = at; i < at + count; i++, next++) {
                int prefix = (int) prefixes[next];
                int suffix = (int) suffixes[next];
                int suffixStart = PlainDecoder.take(data, suffix);
                if (prefix < 0 || prefix > previous.length) {
                    throw new IOException("a value shares more with the one before it than that has");
                }
                memory.reserve((long) prefix + suffix);
                previous = Arrays.copyOf(previous, prefix + suffix);
                System.arraycopy(data.array(), suffixStart, previous, prefix, suffix);
                into.setBytes(i, previous, 0, previous.length);
            }
        }

        @Override
        public int longestCopyBytes() {
            return longestBytes;
        }
    }
}
