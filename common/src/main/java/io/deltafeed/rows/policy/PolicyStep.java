package io.deltafeed.rows.policy;

import io.deltafeed.policy.PolicyConfig;
import io.deltafeed.policy.RowFilter;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.read.ColumnBatch;
import io.deltafeed.runtime.Memory;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.Field;
import io.deltafeed.vector.Indexes;
import io.deltafeed.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/** Applies a policy to the batches of one shape. Excluded and nullified columns need nothing, being unread. Thread-safe. */
public final class PolicyStep {
    private final RowFilter filter;
    private final int[] filterColumns;
    private final Optional<Hashes> hashes;

    public PolicyStep(RowShape shape, PolicyConfig policy) {
        List<Field> columns = shape.columns();
        this.filter = shape.filter();
        this.filterColumns =
                filter.columns().stream().mapToInt(columns::indexOf).toArray();
        this.hashes = policy.hashKey().map(key -> new Hashes(new ColumnType.Struct(columns), key));
    }

    /** The rows that pass the filter, with the types of {@link RowShape#masked}. */
    public ColumnBatch apply(ColumnBatch batch, Memory memory) {
        int[] kept = filterColumns.length == 0 ? batch.kept() : passing(batch, memory);
        Vector.Structs columns =
                hashes.isEmpty() ? batch.columns() : hashes.get().apply(batch.columns(), kept, memory);
        return new ColumnBatch(columns, batch.types(), batch.rowIndexes(), kept);
    }

    private int[] passing(ColumnBatch batch, Memory memory) {
        memory.reserve((long) Integer.BYTES * batch.rowCount());
        IntPredicate passes = filter.on(
                Arrays.stream(filterColumns).mapToObj(batch.columns()::field).toList());
        return Indexes.where(batch.kept(), passes);
    }
}
