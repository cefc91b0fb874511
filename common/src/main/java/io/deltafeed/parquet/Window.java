package io.deltafeed.parquet;

import io.deltafeed.runtime.Memory;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The bytes of a file that one column has at hand. It never waits: it throws {@link MissingBytes} instead. */
final class Window {
    private final ParquetFile file;
    private final Memory memory;
    private final int readAheadBytes;
    private byte[] bytes = new byte[0];
    private long offset;

    Window(ParquetFile file, int readAheadBytes, Memory memory) {
        this.file = file;
        this.readAheadBytes = readAheadBytes;
        this.memory = memory;
    }

    /** At least {@code length} bytes from a position, and as many more before {@code end} as are at hand. */
    ByteBuffer from(long position, int length, long end) throws IOException {
        if (length < 0 || length > end - position) {
            throw new EOFException("a page runs past the end of its column");
        }
        file.requireInside(position, length);
        ByteBuffer atHand = file.tailFrom(position);
        if (atHand == null && new ByteRange(offset, bytes.length).contains(position, length)) {
            atHand = ByteBuffer.wrap(bytes).position((int) (position - offset)).slice();
        }
        if (atHand == null) {
            keepFrom(Long.MAX_VALUE);
            long wanted = Math.min((long) length + readAheadBytes, Math.min(end, file.size()) - position);
            throw new MissingBytes(new ByteRange(position, Math.toIntExact(wanted)));
        }
        return atHand.limit((int) Math.min(atHand.limit(), end - position));
    }

    /** The bytes must be reserved already. */
    void supply(ByteRange range, byte[] fetched) {
        memory.release(bytes.length);
        bytes = fetched;
        offset = range.offset();
    }

    /** Lets go of what lies before a position, once that is most of the window. */
    void keepFrom(long position) {
        int kept = (int) Math.max(0, Math.min(offset + bytes.length - position, bytes.length));
        if (kept < bytes.length / 4 || kept == 0) {
            memory.reserve(kept);
            int from = bytes.length - kept;
            supply(new ByteRange(offset + from, kept), Arrays.copyOfRange(bytes, from, bytes.length));
        }
    }
}
