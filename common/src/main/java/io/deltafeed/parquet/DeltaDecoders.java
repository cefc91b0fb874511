package io.deltafeed.parquet;

import io.deltafeed.runtime.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The encodings that store differences. parquet-java unpacks their numbers, once the sizes that it trusts are checked. */
final class DeltaDecoders {
    /** Writers use blocks of 128 to 2,048 numbers. parquet-java allocates a whole block even for one number. */
    private static final int MAX_UNFILLED_BLOCK_SIZE = 1 << 16;

    private DeltaDecoders() {}

    static ValueDecoder numbers(PrimitiveType type, ByteBuffer data, int entries, Memory pageMemory)
            throws IOException {
        long[] numbers = unpack(data, entries, pageMemory);
        if (type.getPrimitiveTypeName() == PrimitiveTypeName.INT32) {
            Arrays.setAll(numbers, i -> (int) numbers[i]);
        }
        LongBuffer left = LongBuffer.wrap(numbers);
        return (into, at, count, memory) -> left.get(into.numbers, at, count);
    }

    @SuppressWarnings("ByteBufferBackingArray") // The start that take gives includes the array's offset.
    static ValueDecoder slices(ByteBuffer data, int entries, Memory pageMemory) throws IOException {
        LongBuffer lengths = LongBuffer.wrap(unpack(data, entries, pageMemory));
        return (into, at, count, memory) -> {
            for (int i = at; i < at + count; i++) {
                int length = (int) lengths.get();
                into.setBytes(i, data.array(), PlainDecoder.take(data, length), length);
            }
        };
    }

    static ValueDecoder prefixed(ByteBuffer data, int entries, Memory pageMemory) throws IOException {
        long[] prefixes = unpack(data, entries, pageMemory);
        return new Prefixed(prefixes, unpack(data, entries, pageMemory), data);
    }

    /** Moves the buffer past the numbers. */
    private static long[] unpack(ByteBuffer data, int entries, Memory memory) throws IOException {
        ByteBuffer header = data.duplicate();
        long blockSize = HybridDecoder.varint(header);
        long miniBlocks = HybridDecoder.varint(header);
        long count = HybridDecoder.varint(header);
        if (count > entries
                || miniBlocks == 0
                || miniBlocks > blockSize
                || blockSize > Math.max(count, MAX_UNFILLED_BLOCK_SIZE)) {
            throw new IOException("a page's blocks of differences are impossible");
        }
        long unpackerBytes = Long.BYTES * (count + blockSize + miniBlocks);
        memory.reserve(unpackerBytes + Long.BYTES * count);
        var in = ByteBufferInputStream.wrap(data.slice());
        var unpacker = new DeltaBinaryPackingValuesReader();
        unpacker.initFromPage(entries, in);
        data.position(data.limit() - in.available());
        long[] numbers = new long[(int) count];
        Arrays.setAll(numbers, i -> unpacker.readLong());
        memory.release(unpackerBytes);
        return numbers;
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
