package io.deltafeed.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** A range of a local file, which fails rather than end early if the file shrinks. */
final class LocalStream extends InputStream {
    // The JDK copies through a native buffer of the size asked for, and keeps it for as long as the thread lives.
    private static final int MAX_READ_BYTES = 256 << 10;

    private final Location file;
    private final FileChannel channel;
    private final long end;
    private long position;

    LocalStream(Location file, FileChannel channel, long start, long end) {
        this.file = file;
        this.channel = channel;
        this.position = start;
        this.end = end;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        if (length == 0) {
            return 0;
        }
        if (position >= end) {
            return -1;
        }
        try {
            int wanted = (int) Math.min(Math.min(length, MAX_READ_BYTES), end - position);
            int count = channel.read(ByteBuffer.wrap(into, offset, wanted), position);
            if (count < 0) {
                throw StorageErrors.changed(file);
            }
            position += count;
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
