package io.deltafeed.kernel;

import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** Random access by ranged reads. It holds no connection between reads, however long its reader pauses. */
final class RangedInput extends SeekableInputStream {
    private static final int BLOCK_BYTES = 64 << 10;

    private final TableFiles files;
    private final Location file;
    private byte[] block = new byte[0];
    private long blockStart;
    private long position;

    RangedInput(TableFiles files, Location file) {
        this.files = files;
        this.file = file;
    }

    @Override
    public long getPos() {
        return position;
    }

    @Override
    public void seek(long target) {
        position = target;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        int count = length >= BLOCK_BYTES ? readDirectly(target, offset, length) : readBlock(target, offset, length);
        position += count;
        return count == 0 ? -1 : count;
    }

    @Override
    public void readFully(byte[] target, int offset, int length) throws IOException {
        if (readNBytes(target, offset, length) < length) {
            throw new EOFException(file.name() + " ends early");
        }
    }

    private int readDirectly(byte[] target, int offset, int length) throws IOException {
        try (InputStream in = files.open(file, position, length)) {
            return in.readNBytes(target, offset, length);
        }
    }

    private int readBlock(byte[] target, int offset, int length) throws IOException {
        if (position < blockStart || position >= blockStart + block.length) {
            try (InputStream in = files.open(file, position, BLOCK_BYTES)) {
                block = in.readAllBytes();
                blockStart = position;
            }
        }
        int start = (int) (position - blockStart);
        int count = Math.min(length, block.length - start);
        System.arraycopy(block, start, target, offset, count);
        return count;
    }
}
