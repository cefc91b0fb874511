package io.deltafeed.rows.read;

import io.deltafeed.parquet.LeafBatch;
import io.deltafeed.parquet.MalformedFileException;
import io.deltafeed.parquet.Node;
import io.deltafeed.runtime.Memory;
import io.deltafeed.vector.Vector;

/**
 * Makes one column's vector of the leaves that store it.
 *
 * <p>A column within lists has an index for each of its entries, also for one that only says that a list above it is
 * null or empty. Leaves then need no rearranging, and all the leaves below a node agree on its indexes.
 */
@FunctionalInterface
interface VectorReader {
    /** More than any vector adds for an index to what its leaves hold. */
    int BYTES_PER_INDEX = 16;

    Vector read(LeafBatch batch, int size, Memory memory);

    static MalformedFileException mismatch(Node stored, Object wanted) {
        String actual = stored.type().isPrimitive() ? stored.type().toString() : "a group of other fields";
        return new MalformedFileException(
                "it stores %s as %s, where the table's schema has %s".formatted(stored.name(), actual, wanted));
    }

    static void requireSize(Node stored, int actual, int expected) {
        if (actual != expected) {
            throw new MalformedFileException("its columns disagree on the lists around " + stored.name());
        }
    }
}
