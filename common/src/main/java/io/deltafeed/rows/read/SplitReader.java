package io.deltafeed.rows.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.actions.DeletionVector;
import io.deltafeed.actions.FileAction;
import io.deltafeed.kernel.DeletedRows;
import io.deltafeed.parquet.BatchReader;
import io.deltafeed.parquet.ByteRange;
import io.deltafeed.parquet.Download;
import io.deltafeed.parquet.LeafBatch;
import io.deltafeed.parquet.MalformedFileException;
import io.deltafeed.parquet.Node;
import io.deltafeed.parquet.ParquetFile;
import io.deltafeed.parquet.Projection;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.FilePart;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.runtime.Memory;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.Field;
import io.deltafeed.storage.DataFiles;
import io.deltafeed.vector.Indexes;
import io.deltafeed.vector.Vector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The changed rows of one split, in the file's order. Only opening it waits for storage: after that it says which
 * {@link #downloads} it lacks. It holds nothing but memory, so it needs no closing. One thread at a time.
 */
public final class SplitReader {
    private static final Field CHANGE_TYPE = Field.named("_change_type", Scalar.STRING);
    private static final List<byte[]> STORED_TYPES =
            ChangeType.STORED.stream().map(type -> type.text().getBytes(UTF_8)).toList();

    private final FilePart part;
    private final LongPredicate isChanged;
    private final VectorReader columns;
    private final int changeTypeColumn;
    private final BatchReader batches;
    private final long fileRows;

    /** @param readAheadBytes how much of the file to download beyond the pages in use */
    public SplitReader(Split split, DataFiles files, int readAheadBytes, Memory memory) throws IOException {
        this.part = split.part();
        ParquetFile file = ParquetFile.open(
                files, files.resolve(part.file().path()), part.file().size(), memory);
        this.fileRows = file.rowCount();
        LongPredicate isLive = deletedRows(part.file(), files, memory).negate();
        FileAction counterpart = part.counterpart();
        this.isChanged = counterpart == null
                ? isLive
                : deletedRows(counterpart, files, memory).and(isLive);

        List<Field> wanted = new ArrayList<>(split.shape().columns());
        this.changeTypeColumn = wanted.size();
        if (part.type() == null) {
            wanted.add(CHANGE_TYPE);
        }
        Projection projection = new Projection();
        this.columns =
                new NestedReaders(projection, new Calendars(file.notes()), part).row(wanted, Node.root(file.schema()));
        this.batches = new BatchReader(file, projection, readAheadBytes, memory);
        batches.skipTo(split.fromRow());
    }

    /** How many rows the file has, changed or not. */
    public long fileRows() {
        return fileRows;
    }

    public boolean isFinished() {
        return batches.isFinished();
    }

    /** Null if it lacks downloads, or has found no changed row yet. */
    public @Nullable ColumnBatch read(int maxRows, int maxBytes, Memory batchMemory) throws IOException {
        LeafBatch leaves = batches.read(isChanged, maxRows, maxBytes, batchMemory);
        if (leaves == null) {
            return null;
        }
        var vectors = (Vector.Structs) columns.read(leaves, leaves.rowCount(), batchMemory);
        batchMemory.reserve((long) (Long.BYTES + Integer.BYTES) * leaves.rowCount());
        ChangeType[] types = new ChangeType[leaves.rowCount()];
        if (part.type() != null) {
            Arrays.fill(types, part.type());
        } else {
            Arrays.setAll(types, row -> storedType(vectors.field(changeTypeColumn), row));
        }
        return new ColumnBatch(vectors, types, leaves.rowIndexes(), Indexes.upTo(types.length));
    }

    public List<Download> downloads() {
        return batches.downloads();
    }

    /** See {@link BatchReader#supply}. */
    public void supply(Map<ByteRange, byte[]> fetched) {
        batches.supply(fetched);
    }

    private static LongPredicate deletedRows(FileAction file, DataFiles files, Memory memory) {
        DeletionVector vector = file.deletionVector();
        // It is held as stored and as a bitmap.
        memory.reserve(vector == null ? 0 : 2L * vector.sizeInBytes());
        return DeletedRows.of(file, files);
    }

    private static ChangeType storedType(Vector column, int row) {
        if (column instanceof Vector.Bytes text && !text.isNull(row)) {
            int start = text.start(row);
            for (int i = 0; i < STORED_TYPES.size(); i++) {
                byte[] type = STORED_TYPES.get(i);
                if (Arrays.equals(type, 0, type.length, text.array(row), start, start + text.length(row))) {
                    return ChangeType.STORED.get(i);
                }
            }
        }
        throw new MalformedFileException("a row has an unknown _change_type");
    }
}
