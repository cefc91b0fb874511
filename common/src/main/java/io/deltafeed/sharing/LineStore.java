package io.deltafeed.sharing;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Holds the texts of one answer: in memory while they are few, and else in a temporary file that has no name, so that no
 * crash leaves signed URLs behind. The file ends with this object. One thread adds, and after {@link #seal} any may read.
 */
final class LineStore {
    private static final int MAX_MEMORY_BYTES = 2 << 20;

    private ByteArrayOutputStream pending = new ByteArrayOutputStream();
    private byte[] inMemory = {};
    private long size;

    /** A channel would close for all readers when one of them is interrupted. */
    private @Nullable RandomAccessFile file;

    /** Returns the offset of the bytes. */
    synchronized long add(byte[] bytes) {
        pending.writeBytes(bytes);
        size += bytes.length;
        if (pending.size() > MAX_MEMORY_BYTES) {
            spill();
        }
        return size - bytes.length;
    }

    synchronized void seal() {
        if (file != null) {
            spill();
        }
        inMemory = pending.toByteArray();
        pending = new ByteArrayOutputStream(0);
    }

    synchronized byte[] get(long offset, int length) {
        if (file == null) {
            return Arrays.copyOfRange(inMemory, (int) offset, (int) offset + length);
        }
        try {
            byte[] bytes = new byte[length];
            file.seek(offset);
            file.readFully(bytes);
            return bytes;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void spill() {
        try {
            if (file == null) {
                File named = Files.createTempFile("deltafeed-share-", null).toFile();
                file = new RandomAccessFile(named, "rw");
                // Windows deletes no file that is open.
                if (!named.delete()) {
                    named.deleteOnExit();
                }
            }
            file.write(pending.toByteArray());
            pending.reset();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static DeltafeedException failure(IOException cause) {
        return ErrorCode.SPILL_FAILED.error(
                "The share's list of files is too large for memory, and cannot be kept in "
                        + System.getProperty("java.io.tmpdir")
                        + ". Make room there and make the folder writable, or name another with -Djava.io.tmpdir=FOLDER and restart.",
                cause);
    }
}
