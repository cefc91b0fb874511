package io.deltafeed.rows.read;

import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.vector.Vector;

/**
 * Some changed rows of one file, a column at a time.
 *
 * @param columns those of {@link RowShape#columns}
 * @param rowIndexes where in the file each row is
 * @param kept the indexes of the rows that may leave, in order
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ColumnBatch(Vector.Structs columns, ChangeType[] types, long[] rowIndexes, int[] kept) {
    public int rowCount() {
        return rowIndexes.length;
    }
}
