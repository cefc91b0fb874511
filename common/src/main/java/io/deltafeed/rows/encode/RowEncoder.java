package io.deltafeed.rows.encode;

import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.read.ColumnBatch;
import io.deltafeed.runtime.Memory;
import org.jspecify.annotations.Nullable;

/** Encodes batches of one shape. Thread-safe. */
public final class RowEncoder {
    private final RowFormat.@Nullable ImageWriter key;
    private final RowFormat.ImageWriter row;
    private final RowFormat.Envelope envelope;
    /** What the last batch came to, by which the next is sized. */
    private volatile int bytesPerRow;

    public RowEncoder(RowFormat format, RowShape shape) {
        RowShape masked = shape.masked();
        this.key = keyWriter(format, shape);
        this.row = format.row(masked, shape.keyColumns());
        this.envelope = format.envelope(masked);
        this.bytesPerRow = 32 * (1 + shape.columns().size());
    }

    /** Null for a table without keys. */
    static RowFormat.@Nullable ImageWriter keyWriter(RowFormat format, RowShape shape) {
        return shape.isKeyed() ? format.key(shape.key().masked(), shape.keyColumns()) : null;
    }

    public RowFormat.Envelope envelope() {
        return envelope;
    }

    /** About how many rows give that many bytes; at least one. */
    public int rowsIn(int bytes) {
        return 1 + bytes / bytesPerRow;
    }

    /** The kept rows from the {@code firstRow}th on, up to and including the one with which they pass {@code maxBytes}. */
    public Changes encode(
            ColumnBatch batch, int firstRow, long partIndex, int maxBytes, Buffers buffers, Memory memory) {
        int[] kept = batch.kept();
        int rows = kept.length - firstRow;
        long expectedBytes = Math.min((long) rows * bytesPerRow * 17 / 16 + 64, maxBytes);
        Changes.Builder changes = new Changes.Builder(rows, (int) expectedBytes, buffers, memory);
        for (int i = firstRow; i < kept.length && changes.out().size() < maxBytes; i++) {
            add(batch, kept[i], partIndex, changes);
        }
        bytesPerRow = 1 + changes.out().size() / changes.size();
        return changes.build();
    }

    private void add(ColumnBatch batch, int index, long partIndex, Changes.Builder changes) {
        ChangeType type = batch.types()[index];
        if (key != null) {
            key.write(batch.columns(), index, changes.out());
        }
        changes.endKey();
        if (type.hasAfter()) {
            changes.endBefore();
        }
        row.write(batch.columns(), index, changes.out());
        if (!type.hasAfter()) {
            changes.endBefore();
        }
        changes.endChange(type, partIndex, batch.rowIndexes()[index] + 1);
    }
}
