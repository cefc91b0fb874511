package io.deltafeed.parquet;

import java.util.List;

/**
 * The same rows of each leaf of a {@link Projection}.
 *
 * @param rowIndexes where in the file each row is
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record LeafBatch(List<Entries> leaves, long[] rowIndexes) {
    public int rowCount() {
        return rowIndexes.length;
    }
}
