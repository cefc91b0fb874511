package io.deltafeed.rows.read;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.parquet.LeafBatch;
import io.deltafeed.runtime.Memory;
import io.deltafeed.vector.Vector;
import org.jspecify.annotations.Nullable;

/**
 * Gives each row its id. A writer stores the id of a row that it has copied or updated, and a new row's id is its place.
 *
 * @param baseRowId the id of the file's first place
 */
record RowIdReader(VectorReader stored, @Nullable Long baseRowId) implements VectorReader {
    @Override
    public Vector read(LeafBatch batch, int size, Memory memory) {
        Vector kept = stored.read(batch, size, memory);
        memory.reserve((long) Long.BYTES * size);
        long[] ids = new long[size];
        for (int i = 0; i < size; i++) {
            if (!kept.isNull(i)) {
                ids[i] = ((Vector.Longs) kept).get(i);
            } else if (baseRowId != null) {
                ids[i] = baseRowId + batch.rowIndexes()[i];
            } else {
                throw ErrorCode.LOG_CORRUPT.error(
                        "A file has no baseRowId in the log, although the table tracks rows, so its rows have no _row_id.");
            }
        }
        return new Vector.Longs(null, ids);
    }
}
