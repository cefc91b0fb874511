package io.deltafeed.policy;

import io.deltafeed.actions.FileAction;
import io.deltafeed.schema.Field;
import io.deltafeed.sql.Condition;
import io.deltafeed.vector.Constants;
import io.deltafeed.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A policy's {@code where} under the schema of one version. Thread-safe. */
public final class RowFilter {
    public static final RowFilter ALL = new RowFilter(new Condition.And(List.of()), Map.of());

    private final Condition condition;
    private final List<ColumnPath> paths;
    private final List<Field> columns;
    private final ConditionCompiler.Test isTrue;

    RowFilter(Condition condition, Map<Condition.Column, ColumnPath> paths) {
        this.condition = condition;
        this.paths = List.copyOf(paths.values());
        this.columns = this.paths.stream().map(ColumnPath::pruned).toList();
        this.isTrue = new ConditionCompiler(paths).compile(condition, true);
    }

    /** What must be read to test a row. */
    public List<Field> columns() {
        return columns;
    }

    /** Tests the rows of a batch, given the vector of each of the {@link #columns}. */
    public IntPredicate on(List<Vector> vectors) {
        Vector[] values = new Vector[paths.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = vectors.get(i);
            for (int depth = 1;
                    depth < paths.get(i).fields().size() && values[i] instanceof Vector.Structs parent;
                    depth++) {
                values[i] = parent.field(0);
            }
        }
        return row -> isTrue.holds(values, row);
    }

    /** False if the file's partition values rule out each of its rows. */
    public boolean mayKeepRowsOf(FileAction file) {
        @Nullable Vector[] values = new Vector[columns.size()];
        Arrays.setAll(values, i -> knownValue(columns.get(i), file));
        return isTrue.holds(values, 0);
    }

    /** A column that it reads, and that is no partition column. Without one, it keeps or drops whole files. */
    Optional<String> dataColumn() {
        return columns.stream()
                .filter(column -> column.source() != Field.Source.PARTITION_VALUES)
                .map(Field::name)
                .findFirst();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowFilter filter
                && condition.equals(filter.condition)
                && columns.equals(filter.columns);
    }

    @Override
    public int hashCode() {
        return columns.hashCode();
    }

    private static @Nullable Vector knownValue(Field column, FileAction file) {
        if (column.source() != Field.Source.PARTITION_VALUES) {
            return column.source() == Field.Source.NOWHERE ? new Vector.Nulls(1) : null;
        }
        String text = file.partitionValue(column);
        return text == null
                ? new Vector.Nulls(1)
                : Constants.of(column.type(), text).apply(1);
    }
}
