package io.deltafeed.parquet;

import io.deltafeed.runtime.Memory;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Unpacks numbers that are stored as blocks of differences. parquet-java's reader first loads hundreds of generated
 * classes, which on a busy machine holds up the first commit that needs it for seconds.
 */
final class DeltaBlocks {
    private DeltaBlocks() {}

    /** Moves the buffer past the numbers. */
    static long[] unpack(ByteBuffer data, int maxCount, Memory memory) throws IOException {
        long blockSize = HybridDecoder.varint(data);
        long miniBlocks = HybridDecoder.varint(data);
        long count = HybridDecoder.varint(data);
        long first = signedVarint(data);
        if (count > maxCount || miniBlocks == 0 || blockSize == 0 || blockSize % (miniBlocks * Byte.SIZE) != 0) {
            throw new IOException("a page's blocks of differences are impossible");
        }
        memory.reserve(Long.BYTES * count);
        long[] numbers = new long[(int) count];
        if (count > 0) {
            numbers[0] = first;
        }
        for (int next = 1; next < count; ) {
            next = unpackBlock(data, miniBlocks, blockSize / miniBlocks, numbers, next);
        }
        return numbers;
    }

    /** Returns the index after the last number that it has filled in. */
    private static int unpackBlock(ByteBuffer data, long miniBlocks, long miniBlockSize, long[] numbers, int from)
            throws IOException {
        long leastDifference = signedVarint(data);
        int widths = skip(data, miniBlocks, miniBlocks);
        int next = from;
        // The last block has a width for each miniblock, but bytes only for those that hold a number.
        for (int i = 0; i < miniBlocks && next < numbers.length; i++) {
            int width = Byte.toUnsignedInt(data.get(widths + i));
            if (width > Long.SIZE) {
                throw new IOException("a page's bit width is impossible");
            }
            long count = Math.min(miniBlockSize, numbers.length - next);
            long bit =
                    (long) Byte.SIZE * skip(data, miniBlockSize / Byte.SIZE * width, (count * width + 7) / Byte.SIZE);
            for (long end = next + count; next < end; next++, bit += width) {
                numbers[next] = numbers[next - 1] + leastDifference + bitsAt(data, bit, width);
            }
        }
        return next;
    }

    /** Returns where the bytes begin. Those beyond the needed ones are padding, which the page's end may cut off. */
    private static int skip(ByteBuffer data, long bytes, long neededBytes) throws EOFException {
        if (neededBytes > data.remaining()) {
            throw HybridDecoder.tooFewValues();
        }
        int start = data.position();
        data.position(start + (int) Math.min(bytes, data.remaining()));
        return start;
    }

    private static long bitsAt(ByteBuffer data, long firstBit, int width) {
        if (width == 0) {
            return 0;
        }
        int index = (int) (firstBit / Byte.SIZE);
        int skipped = (int) (firstBit % Byte.SIZE);
        long bits = Byte.toUnsignedLong(data.get(index)) >>> skipped;
        for (int filled = Byte.SIZE - skipped; filled < width; filled += Byte.SIZE) {
            bits |= Byte.toUnsignedLong(data.get(++index)) << filled;
        }
        return bits & (-1L >>> (Long.SIZE - width));
    }

    private static long signedVarint(ByteBuffer data) throws IOException {
        long zigzag = HybridDecoder.varint(data, Long.SIZE);
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }
}
