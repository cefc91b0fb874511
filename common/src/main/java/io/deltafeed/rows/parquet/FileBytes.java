package io.deltafeed.rows.parquet;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * Ranges of one file. Each is fetched whole and no stream stays open, so a reader can pause for any time without
 * holding a connection. The file's tail is kept: for a small file, that is the only request.
 */
final class FileBytes {
    private static final int WHOLE_FILE_BYTES = 2 << 20;
    private static final int FOOTER_GUESS_BYTES = 64 << 10;

    private static final long MAX_HELD_BYTES = Runtime.getRuntime().maxMemory() / 3;

    private final TableFiles files;
    private final Location file;
    private final long size;
    private final byte[] tail;
    private long heldBytes;

    FileBytes(TableFiles files, Location file, long size) throws IOException {
        this.files = files;
        this.file = file;
        this.size = size;
        int tailLength = size <= WHOLE_FILE_BYTES ? (int) size : FOOTER_GUESS_BYTES;
        this.tail = fetch(size - tailLength, tailLength);
    }

    long size() {
        return size;
    }

    /** Counts the pages that are open, before they are read: running out of memory would stop every table. */
    void hold(long moreBytes) {
        heldBytes += moreBytes;
        if (heldBytes > MAX_HELD_BYTES) {
            throw ErrorCode.RECORD_TOO_LARGE.error(
                    "One page of each column of %s takes more than %d MiB, a third of the heap. Raise -Xmx, or read fewer columns with rows.columns."
                            .formatted(file.name(), MAX_HELD_BYTES >> 20));
        }
    }

    void releaseAll() {
        heldBytes = 0;
    }

    ByteBuffer read(long offset, int length) throws IOException {
        if (offset < 0 || length < 0 || offset + length > size) {
            throw new EOFException("it points outside itself");
        }
        long inTail = offset - (size - tail.length);
        return inTail >= 0 ? ByteBuffer.wrap(tail).slice((int) inTail, length) : ByteBuffer.wrap(fetch(offset, length));
    }

    private byte[] fetch(long offset, int length) throws IOException {
        byte[] bytes = new byte[length];
        try (InputStream in = files.open(file, offset, length)) {
            if (in.readNBytes(bytes, 0, length) < length) {
                throw new EOFException("it is shorter than the " + size + " bytes that the log gives");
            }
        }
        return bytes;
    }
}
