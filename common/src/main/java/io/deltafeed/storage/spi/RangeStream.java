package io.deltafeed.storage.spi;

import java.io.InputStream;

/** The bytes of a file between two positions. It fails with a {@code DeltafeedException} rather than end early. */
public abstract class RangeStream extends InputStream {
    protected long position;
    protected long end;

    protected RangeStream(long start, long end) {
        this.position = start;
        this.end = end;
    }

    /** Reads from {@link #position}: at least one byte, and at most {@code length}, which does not pass the end. */
    protected abstract int readSome(byte[] into, int offset, int length);

    @Override
    public final int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public final int read(byte[] into, int offset, int length) {
        if (length == 0) {
            return 0;
        }
        if (position >= end) {
            return -1;
        }
        int count = readSome(into, offset, (int) Math.min(length, end - position));
        position += count;
        return count;
    }
}
