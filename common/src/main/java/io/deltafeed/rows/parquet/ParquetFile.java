package io.deltafeed.rows.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.deltafeed.parquet.Footers;
import io.deltafeed.rows.json.ValueForm;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A data file, read forwards. First take a writer for each view of its rows. Then, for each row that is wanted, call
 * {@link #moveTo} and every writer once. It holds only memory, so it needs no closing.
 *
 * <p>A malformed file surfaces as an {@link IOException} or as whatever parquet-java's decoders throw.
 */
public final class ParquetFile {
    /** The read-ahead of all columns together. */
    private static final int WINDOWS_BYTES = 8 << 20;

    private static final int MIN_WINDOW_BYTES = 16 << 10;
    private static final int TRAILER_BYTES = 8;
    private static final String MAGIC = "PAR1";

    private final FileBytes bytes;
    private final ParquetMetadata footer;
    private final List<Column> columns = new ArrayList<>();
    private int nextGroup;
    private long groupStart;
    private long groupEnd;
    private long nextRow;

    public ParquetFile(TableFiles files, Location file, long size) throws IOException {
        this.bytes = endingAsParquet(files, file, size);
        this.footer = footer(bytes);
    }

    public long rowCount() {
        return footer.getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum();
    }

    /** Writes each row as an object of those columns. One that the file lacks is null. */
    public ValueWriter writer(Struct wanted, Function<Field, @Nullable String> partitionValues, ValueForm form) {
        var scalars =
                new ScalarWriters(form, new Calendars(footer.getFileMetaData().getKeyValueMetaData()));
        Node root = Node.root(footer.getFileMetaData().getSchema(), bytes, columns);
        return new NestedWriters(scalars, form, partitionValues).row(wanted, root);
    }

    /** Rows must increase from call to call. */
    public void moveTo(long row) throws IOException {
        if (row >= groupEnd) {
            openGroupOf(row);
        } else if (row != nextRow) {
            for (Column column : columns) {
                column.skip(nextRow - groupStart, row - groupStart);
            }
        }
        nextRow = row + 1;
    }

    private void openGroupOf(long row) throws IOException {
        BlockMetaData group;
        do {
            group = footer.getBlocks().get(nextGroup++);
            groupStart = groupEnd;
            groupEnd += group.getRowCount();
        } while (row >= groupEnd);
        bytes.releaseAll();
        Map<List<String>, ColumnChunkMetaData> chunks = new HashMap<>();
        group.getColumns().forEach(chunk -> chunks.put(chunk.getPath().toList(), chunk));
        for (Column column : columns) {
            ColumnChunkMetaData chunk = chunks.get(column.path());
            if (chunk == null) {
                throw new IOException("a row group lacks the column " + column.path());
            }
            column.open(chunk, Math.max(MIN_WINDOW_BYTES, WINDOWS_BYTES / columns.size()), row - groupStart);
        }
    }

    /** The log's size saves a call to storage, but some writers get it wrong. */
    private static FileBytes endingAsParquet(TableFiles files, Location file, long sizeInLog) throws IOException {
        try {
            return requireMagic(new FileBytes(files, file, Math.max(0, sizeInLog)));
        } catch (IOException atSizeInLog) {
            long size = files.stat(file).map(StoredFile::size).orElse(sizeInLog);
            if (size == sizeInLog) {
                throw atSizeInLog;
            }
            try {
                return requireMagic(new FileBytes(files, file, size));
            } catch (IOException e) {
                throw size < sizeInLog ? atSizeInLog : e;
            }
        }
    }

    private static FileBytes requireMagic(FileBytes bytes) throws IOException {
        if (bytes.size() < TRAILER_BYTES) {
            throw new IOException("it is too short for a Parquet file");
        }
        String magic = US_ASCII.decode(bytes.read(bytes.size() - MAGIC.length(), MAGIC.length()))
                .toString();
        if (!magic.equals(MAGIC)) {
            throw new IOException(magic.equals("PARE") ? "it is encrypted" : "it does not end as a Parquet file does");
        }
        return bytes;
    }

    private static ParquetMetadata footer(FileBytes bytes) throws IOException {
        long trailerOffset = bytes.size() - TRAILER_BYTES;
        int length = bytes.read(trailerOffset, Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt();
        return Footers.read(ByteBufferInputStream.wrap(bytes.read(trailerOffset - length, length)));
    }
}
