package io.deltafeed.storage.local;

import io.deltafeed.storage.Location;
import io.deltafeed.storage.spi.RangeStream;
import io.deltafeed.storage.spi.StorageErrors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** A range of a local file, which fails rather than end early if the file shrinks. */
final class LocalStream extends RangeStream {
    // The JDK copies through a native buffer of the size asked for, and keeps it for as long as the thread lives.
    private static final int MAX_READ_BYTES = 256 << 10;

    private final Location file;
    private final FileChannel channel;

    LocalStream(Location file, FileChannel channel, long start, long end) {
        super(start, end);
        this.file = file;
        this.channel = channel;
    }

    @Override
    protected int readSome(byte[] into, int offset, int length) {
        try {
            int wanted = Math.min(length, MAX_READ_BYTES);
            int count = channel.read(ByteBuffer.wrap(into, offset, wanted), position);
            if (count < 0) {
                throw StorageErrors.changed(file);
            }
            return count;
        } catch (IOException e) {
            throw LocalStore.failure(file, e);
        }
    }

    @Override
    public long skip(long count) {
        long skipped = Math.max(0, Math.min(count, end - position));
        position += skipped;
        return skipped;
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw LocalStore.failure(file, e);
        }
    }
}
