package io.deltafeed.rows.parquet;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A stretch of a file, read through a window of bounded size. What is sought past is not fetched. */
final class ChunkInput extends InputStream {
    private final FileBytes file;
    private final long end;
    private final int windowBytes;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long windowEnd;

    ChunkInput(FileBytes file, long start, long length, int windowBytes) {
        this.file = file;
        this.end = start + length;
        this.windowBytes = windowBytes;
        this.windowEnd = start;
    }

    long position() {
        return windowEnd - window.remaining();
    }

    void seekForward(long target) {
        if (target <= windowEnd) {
            window.position(window.limit() - (int) (windowEnd - target));
        } else {
            window.position(window.limit());
            windowEnd = target;
        }
    }

    /** The next bytes, as a view that stays valid. */
    ByteBuffer take(int length) throws IOException {
        if (length < 0 || length > end - position()) {
            throw new EOFException("a page runs past the end of its column");
        }
        if (length > window.remaining()) {
            // What is left of the old window is copied, not fetched again.
            int fetched = (int) Math.min(end - windowEnd, Math.max(windowBytes, length - window.remaining()));
            ByteBuffer more = file.read(windowEnd, fetched);
            windowEnd += fetched;
            window = window.hasRemaining()
                    ? ByteBuffer.allocate(window.remaining() + fetched)
                            .put(window)
                            .put(more)
                            .flip()
                    : more;
        }
        ByteBuffer taken = window.slice(window.position(), length);
        window.position(window.position() + length);
        return taken;
    }

    @Override
    public int read() throws IOException {
        return (window.hasRemaining() ? window.get() : take(1).get()) & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        take(length).get(into, offset, length);
        return length;
    }
}
