package io.deltafeed.rows.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.deltafeed.rows.json.ValueForm;
import io.deltafeed.rows.schema.ColumnType.Struct;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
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

    private final FileBytes bytes;
    private final ParquetMetadata footer;
    private final List<Column> columns = new ArrayList<>();
    private int nextGroup;
    private long groupStart;
    private long groupEnd;
    private long nextRow;

    public ParquetFile(TableFiles files, Location file, long size) throws IOException {
        this.bytes = new FileBytes(files, file, size);
        this.footer = footer(bytes);
    }

    public long rowCount() {
        return footer.getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum();
    }

    /** Writes each row as an object of those columns. One that the file lacks is null. */
    public ValueWriter writer(Struct wanted, Map<String, @Nullable String> partitionValues, ValueForm form) {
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

    private static ParquetMetadata footer(FileBytes bytes) throws IOException {
        if (bytes.size() < TRAILER_BYTES) {
            throw new IOException("it is too short for a Parquet file");
        }
        long trailerOffset = bytes.size() - TRAILER_BYTES;
        ByteBuffer trailer = bytes.read(trailerOffset, TRAILER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        int length = trailer.getInt();
        String magic = US_ASCII.decode(trailer).toString();
        if (!magic.equals("PAR1")) {
            throw new IOException(
                    magic.equals("PARE")
                            ? "it is encrypted"
                            : "it does not end as a Parquet file does, at the size that the log gives");
        }
        return new ParquetMetadataConverter()
                .readParquetMetadata(
                        ByteBufferInputStream.wrap(bytes.read(trailerOffset - length, length)),
                        ParquetMetadataConverter.NO_FILTER);
    }
}
