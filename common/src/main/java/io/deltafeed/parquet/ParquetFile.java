package io.deltafeed.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.deltafeed.runtime.Memory;
import io.deltafeed.storage.DataFiles;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A file's footer, and the bytes at its end. A small file is held whole, so it costs one call to storage. */
public final class ParquetFile {
    private static final int MAX_WHOLE_FILE_BYTES = 2 << 20;
    private static final int FOOTER_GUESS_BYTES = 64 << 10;
    private static final int TRAILER_BYTES = 8;
    private static final String MAGIC = "PAR1";
    /** A footer is about that much larger as objects than as Thrift. */
    private static final int FOOTER_EXPANSION = 6;

    private final DataFiles files;
    private final Location location;
    private final ByteRange tailRange;
    private final byte[] tail;
    private final ParquetMetadata footer;

    /** What {@link #open} downloads first. */
    public static int tailBytes(long fileSize) {
        return fileSize <= MAX_WHOLE_FILE_BYTES ? (int) Math.max(0, fileSize) : FOOTER_GUESS_BYTES;
    }

    /** Waits for storage. The log's size saves a call, but some writers get it wrong. */
    public static ParquetFile open(DataFiles files, Location location, long sizeInLog, Memory memory)
            throws IOException {
        try {
            return new ParquetFile(files, location, Math.max(0, sizeInLog), memory);
        } catch (IOException atSizeInLog) {
            long size = files.stat(location).map(StoredFile::size).orElse(sizeInLog);
            if (size == sizeInLog) {
                throw atSizeInLog;
            }
            try {
                return new ParquetFile(files, location, size, memory);
            } catch (IOException e) {
                throw size < sizeInLog ? atSizeInLog : e;
            }
        }
    }

    private ParquetFile(DataFiles files, Location location, long size, Memory memory) throws IOException {
        if (size < TRAILER_BYTES) {
            throw new IOException("it is truncated: it is too short for a Parquet file");
        }
        this.files = files;
        this.location = location;
        this.tailRange = new ByteRange(size - tailBytes(size), tailBytes(size));
        this.tail = fetch(tailRange, memory);
        try {
            this.footer = readFooter(memory);
        } catch (RuntimeException e) {
            throw MalformedFileException.ofDecoder(e);
        }
    }

    public DataFiles files() {
        return files;
    }

    public Location location() {
        return location;
    }

    public MessageType schema() {
        return footer.getFileMetaData().getSchema();
    }

    /** What the writer noted in the footer. */
    public Map<String, String> notes() {
        return footer.getFileMetaData().getKeyValueMetaData();
    }

    public long rowCount() {
        return rowGroups().stream().mapToLong(BlockMetaData::getRowCount).sum();
    }

    List<BlockMetaData> rowGroups() {
        return footer.getBlocks();
    }

    /** The bytes from an offset to the end of the file, or null unless they are at hand. */
    @Nullable
    ByteBuffer tailFrom(long offset) {
        return tailRange.contains(offset, 0)
                ? ByteBuffer.wrap(tail)
                        .position((int) (offset - tailRange.offset()))
                        .slice()
                : null;
    }

    void requireInside(long offset, long length) throws EOFException {
        if (offset < 0 || length < 0 || length > tailRange.end() - offset) {
            throw new EOFException("it points outside itself");
        }
    }

    long size() {
        return tailRange.end();
    }

    private ParquetMetadata readFooter(Memory memory) throws IOException {
        String magic = new String(tail, tail.length - MAGIC.length(), MAGIC.length(), US_ASCII);
        if (!magic.equals(MAGIC)) {
            throw new IOException(
                    magic.equals("PARE")
                            ? "it is encrypted"
                            : "it does not end as a Parquet file does, so it is truncated or of another kind");
        }
        int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt(tail.length - TRAILER_BYTES);
        long offset = size() - TRAILER_BYTES - length;
        requireInside(offset, length);
        memory.reserve((long) FOOTER_EXPANSION * length);
        ByteBuffer atHand = tailFrom(offset);
        return Footers.read(
                atHand != null ? atHand.limit(length) : ByteBuffer.wrap(fetch(new ByteRange(offset, length), memory)));
    }

    private byte[] fetch(ByteRange range, Memory memory) throws IOException {
        return requireNonNull(
                new Download(List.of(range)).fetch(files, location, memory).get(range));
    }
}
