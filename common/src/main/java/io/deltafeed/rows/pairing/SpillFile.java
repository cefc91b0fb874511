package io.deltafeed.rows.pairing;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.parquet.Codecs;
import io.deltafeed.rows.RowPointer;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * Sorted images in a temporary file, written whole and then read. On Unix the file has no name, so a crash leaves
 * nothing. It is a series of blocks, so that it can let go of all memory between any two images.
 */
final class SpillFile implements Run, AutoCloseable {
    /** Of a block: its length, and its length as stored. Of an image: the lengths of its key and its row, its side, and whether a pointer follows. */
    private static final int HEADER_BYTES = 2 * Integer.BYTES;

    private static final int HAS_POINTER = Integer.MIN_VALUE;
    private static final int UNCOMPRESSED = -1;
    private static final ByteBuffer NO_BLOCK = ByteBuffer.allocate(0);

    private final Spill spill;
    private final int blockBytes;
    private final FileChannel file;
    private ByteBuffer block = NO_BLOCK;
    private @Nullable Image head;
    private long size;
    private long reservedBytes;
    private int largestBlockBytes;
    private long blockOffset;
    private long nextBlockOffset;
    private int headInBlock;

    private long appendedCount;
    private long readCount;

    /** @param readCount how many of the images that will be appended count as read already */
    SpillFile(Spill spill, int blockBytes, long readCount) {
        this.readCount = readCount;
        this.spill = spill;
        this.blockBytes = blockBytes;
        try {
            this.file = FileChannel.open(
                    Files.createTempFile(spill.folder(), "deltafeed-", ".spill"), READ, WRITE, DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** What a file holds while it is written: a block, the same compressed, and the compressor's table. */
    static long writerBytes(int blockBytes) {
        return 3L * blockBytes;
    }

    /** What this file holds from {@link #load} to {@link #unload}. */
    long readerBytes() {
        return (long) largestBlockBytes + blockBytes;
    }

    long bytesLeft() {
        return size - blockOffset;
    }

    void append(Image image) {
        byte[] pointer = image.pointer() == null ? null : Json.MAPPER.writeValueAsBytes(image.pointer());
        int headBytes = HEADER_BYTES + (pointer == null ? 0 : Integer.BYTES + pointer.length);
        int length = headBytes + image.length();
        if (length > block.remaining()) {
            flush();
            block = ByteBuffer.allocate(Math.max(blockBytes, headBytes));
        }
        block.putInt(image.keyLength() | (pointer == null ? 0 : HAS_POINTER))
                .putInt((image.end() - image.rowStart()) << 1 | (image.isAfter() ? 1 : 0));
        if (pointer != null) {
            block.putInt(pointer.length).put(pointer);
        }
        if (length <= blockBytes) {
            block.put(image.bytes(), image.start(), image.length());
        } else {
            // Compressing it would take memory in proportion, and spilling is how memory is freed.
            write(length, UNCOMPRESSED, block.flip(), ByteBuffer.wrap(image.bytes(), image.start(), image.length()));
            block = NO_BLOCK;
        }
        if (++appendedCount == readCount) {
            flush();
            blockOffset = size;
        }
    }

    /** Writes what has been appended, and lets go of the buffer. */
    void flush() {
        if (block.position() > 0) {
            try {
                ByteBuffer packed = Codecs.compressSnappy(block.array(), block.position());
                write(block.position(), packed.remaining(), packed);
            } catch (IOException e) {
                throw failure(e);
            }
        }
        block = NO_BLOCK;
    }

    /** Makes {@link #head} the first image that has not been read. */
    void load() {
        if (blockOffset == size) {
            unload();
            return;
        }
        ByteBuffer header = read(blockOffset, HEADER_BYTES);
        int length = header.getInt();
        int storedLength = header.getInt();
        block = read(blockOffset + HEADER_BYTES, storedLength == UNCOMPRESSED ? length : storedLength);
        nextBlockOffset = blockOffset + HEADER_BYTES + block.limit();
        try {
            block = storedLength == UNCOMPRESSED
                    ? block
                    : Codecs.decompress(CompressionCodecName.SNAPPY, block, length);
        } catch (IOException e) {
            throw failure(e);
        }
        head = imageAt(headInBlock);
    }

    void unload() {
        block = NO_BLOCK;
        head = null;
    }

    @Override
    public @Nullable Image head() {
        return head;
    }

    @Override
    public void advance() {
        headInBlock = requireNonNull(head).end();
        readCount++;
        if (headInBlock < block.limit()) {
            head = imageAt(headInBlock);
        } else {
            blockOffset = nextBlockOffset;
            headInBlock = 0;
            load();
        }
    }

    /** It must be loaded again. */
    @Override
    public long rewind() {
        long read = readCount;
        unload();
        blockOffset = 0;
        headInBlock = 0;
        readCount = 0;
        return read;
    }

    @Override
    public void close() {
        unload();
        spill.disk().release(reservedBytes);
        reservedBytes = 0;
        try {
            file.close();
        } catch (IOException nothingIsLost) {
            // Its contents are not wanted any more.
        }
    }

    private Image imageAt(int offset) {
        int start = offset + HEADER_BYTES;
        int keyAndFlag = block.getInt(offset);
        RowPointer pointer = null;
        if ((keyAndFlag & HAS_POINTER) != 0) {
            int pointerBytes = block.getInt(start);
            pointer = Json.MAPPER.readValue(block.array(), start + Integer.BYTES, pointerBytes, RowPointer.class);
            start += Integer.BYTES + pointerBytes;
        }
        int rowStart = start + (keyAndFlag & ~HAS_POINTER);
        int rowAndSide = block.getInt(offset + Integer.BYTES);
        return new Image(block.array(), start, rowStart, rowStart + (rowAndSide >>> 1), (rowAndSide & 1) == 1, pointer);
    }

    private void write(int length, int storedLength, ByteBuffer... parts) {
        long bytes = (long) HEADER_BYTES + (storedLength == UNCOMPRESSED ? length : storedLength);
        spill.disk().reserve(bytes);
        reservedBytes += bytes;
        largestBlockBytes = Math.max(largestBlockBytes, length);
        write(ByteBuffer.allocate(HEADER_BYTES)
                .putInt(length)
                .putInt(storedLength)
                .flip());
        for (ByteBuffer part : parts) {
            write(part);
        }
    }

    private void write(ByteBuffer bytes) {
        try {
            while (bytes.hasRemaining()) {
                size += file.write(bytes, size);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private ByteBuffer read(long offset, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        try {
            while (bytes.hasRemaining()) {
                if (file.read(bytes, offset + bytes.position()) < 0) {
                    throw new EOFException("a spill file has been cut short");
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
        return bytes.flip();
    }

    /** The message leaves out the file's random name, so that each attempt gives the same stop. */
    private DeltafeedException failure(IOException cause) {
        String reason = cause instanceof FileSystemException named ? named.getReason() : cause.getMessage();
        return ErrorCode.SPILL_FAILED.error(
                "A version is too large to sort in memory, and its spill files cannot be kept in %s: %s. Make room there and make the folder writable, or name another with -Djava.io.tmpdir=FOLDER and restart."
                        .formatted(
                                spill.folder(),
                                requireNonNullElse(reason, cause.getClass().getSimpleName())),
                cause);
    }
}
