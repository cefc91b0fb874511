package io.deltafeed.rows;

import io.deltafeed.log.DeltaTable;
import io.deltafeed.rows.encode.Frame;
import io.deltafeed.rows.encode.RowFormat;
import io.deltafeed.rows.encode.Stamp;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.rows.plan.VersionPlanner;
import io.deltafeed.rows.stages.Binding;
import org.jspecify.annotations.Nullable;

/** The events with which a snapshot deletes the keys that a topic has and the table lacks. One thread at a time. */
public final class SnapshotDeletes {
    private final RowOptions options;
    private final long version;
    private final long commitMillis;
    private final RowShape shape;
    private final RowFormat.KeyReader keys;
    private final RowFormat.Envelope envelope;
    private @Nullable Frame frame;

    /** Waits for storage, and for a schema registry. */
    public SnapshotDeletes(DeltaTable table, RowOptions options, long version) {
        this.shape = new VersionPlanner(table, options).shapeAt(version);
        RowFormat format = Binding.formatOf(options);
        this.options = options;
        this.version = version;
        this.commitMillis = table.commit(version).snapshotMillis();
        this.keys = format.keyReader(shape.masked());
        this.envelope = format.envelope(shape.masked());
    }

    public RowShape shape() {
        return shape;
    }

    public long commitMillis() {
        return commitMillis;
    }

    /** False for a key that other settings, or an earlier type of its column, have spelled. */
    public boolean isCurrent(byte[] key) {
        return keys.isCurrent(key);
    }

    /** The value of a delete whose row has only the key's columns. Null if the events' schema cannot hold those. */
    public byte @Nullable [] valueFor(byte[] key, boolean endsSnapshot) {
        byte[] row = keys.rowOf(key);
        if (row == null) {
            return null;
        } else if (frame == null || endsSnapshot) {
            frame = envelope.frame(
                    ChangeType.DELETE,
                    new Stamp(
                            version,
                            commitMillis,
                            options.clock().millis(),
                            endsSnapshot ? Stamp.InSnapshot.LAST : Stamp.InSnapshot.YES));
        }
        return frame.around(row, 0, row.length, row.length);
    }
}
