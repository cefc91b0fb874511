package io.deltafeed.parquet;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Parquet's mix of runs and bit-packed groups, a batch at a time. parquet-java's decoder gives one value for each call,
 * and allocates whatever length a damaged group gives.
 */
final class HybridDecoder implements LevelDecoder {
    private final ByteBuffer in;
    private final int bitWidth;
    private final long mask;
    private long leftInRun;
    private boolean isPacked;
    private int repeated;
    private long bitPosition;

    HybridDecoder(ByteBuffer bytes, int bitWidth) throws IOException {
        if (bitWidth < 0 || bitWidth > Integer.SIZE) {
            throw new IOException("a page's bit width is impossible");
        }
        this.in = bytes.slice().order(ByteOrder.LITTLE_ENDIAN);
        this.bitWidth = bitWidth;
        this.mask = (1L << bitWidth) - 1;
    }

    /** For data that begins with its own length. Moves the buffer past it. */
    static HybridDecoder afterLength(ByteBuffer page, int bitWidth) throws IOException {
        int length = page.order(ByteOrder.LITTLE_ENDIAN).getInt();
        HybridDecoder decoder = new HybridDecoder(page.slice(page.position(), length), bitWidth);
        page.position(page.position() + length);
        return decoder;
    }

    @Override
    public void read(int[] into, int at, int count) throws IOException {
        for (int end = at + count; at < end; ) {
            openRun();
            int taken = (int) Math.min(leftInRun, end - at);
            if (isPacked) {
                unpack(into, at, at + taken);
            } else {
                Arrays.fill(into, at, at + taken, repeated);
            }
            leftInRun -= taken;
            at += taken;
        }
    }

    @Override
    public boolean skipRun(int value, int count) throws IOException {
        openRun();
        boolean skips = !isPacked && repeated == value && leftInRun >= count;
        leftInRun -= skips ? count : 0;
        return skips;
    }

    private void openRun() throws IOException {
        while (leftInRun == 0) {
            long header = varint(in);
            isPacked = (header & 1) == 1;
            if (isPacked) {
                // A writer may leave out the padding of the last group.
                long bytes = Math.min((header >>> 1) * bitWidth, in.remaining());
                leftInRun = bitWidth == 0 ? (header >>> 1) * Byte.SIZE : bytes * Byte.SIZE / bitWidth;
                bitPosition = (long) in.position() * Byte.SIZE;
                in.position(in.position() + (int) bytes);
            } else {
                leftInRun = header >>> 1;
                repeated = 0;
                for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
                    repeated |= Byte.toUnsignedInt(in.get()) << shift;
                }
            }
        }
    }

    private void unpack(int[] into, int from, int to) {
        long bit = bitPosition;
        int lastWord = in.limit() - Long.BYTES;
        for (int i = from; i < to; i++, bit += bitWidth) {
            int index = (int) (bit >>> 3);
            long word = index <= lastWord ? in.getLong(index) : partialWord(index);
            into[i] = (int) (word >>> (bit & 7) & mask);
        }
        bitPosition = bit;
    }

    private long partialWord(int index) {
        long word = 0;
        for (int i = in.limit() - 1; i >= index; i--) {
            word = word << Byte.SIZE | Byte.toUnsignedLong(in.get(i));
        }
        return word;
    }

    /** An unsigned number of up to five bytes. */
    static long varint(ByteBuffer in) throws IOException {
        return varint(in, Integer.SIZE);
    }

    static long varint(ByteBuffer in, int maxBits) throws IOException {
        long value = 0;
        for (int shift = 0; shift < maxBits && in.hasRemaining(); shift += 7) {
            byte next = in.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw tooFewValues();
    }

    static EOFException tooFewValues() {
        return new EOFException("a page has fewer values than its header gives");
    }
}
