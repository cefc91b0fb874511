package io.deltafeed.rows.plan;

import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.TableState;
import io.deltafeed.changes.LateFeed;
import io.deltafeed.changes.LineSelection;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.core.Sequence;
import io.deltafeed.core.TableName;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.ReaderFeatures;
import io.deltafeed.log.Snapshot;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.rows.plan.VersionPlan.Order;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Plans one table's versions, each under its own schema. It waits for storage. Thread-safe. */
public final class VersionPlanner {
    private static final Logger LOG = LoggerFactory.getLogger(VersionPlanner.class);

    /** A large log file is streamed, so that reading it holds no more than this. */
    private static final long MAX_PLANNING_BYTES = 12 << 20;

    private record Parsed(Metadata metadata, List<Struct> later, RowShape shape) {}

    private final DeltaTable table;
    private final TableName name;
    private final Feed feed;
    private final Shapes shapes;
    private final boolean keysCarryTypes;
    /** Most versions have the schema of the one before, and then share its shape. */
    private volatile @Nullable Parsed last;

    /** @param keysCarryTypes whether a key's bytes change with its type, even where its digits do not */
    public VersionPlanner(DeltaTable table, TableName name, Feed feed, Shapes shapes, boolean keysCarryTypes) {
        this.table = table;
        this.name = name;
        this.feed = feed;
        this.shapes = shapes;
        this.keysCarryTypes = keysCarryTypes;
    }

    /**
     * The versions of an inclusive range, or {@code TABLE_REPLACED} unless they go on from the anchor.
     *
     * @param snapshot present if the first version is wanted as a snapshot
     */
    public Sequence<VersionPlan> range(
            Anchor anchor, long firstVersion, @Nullable SnapshotPin snapshot, long lastVersion) {
        LineSelection selection = new LineSelection(feed, LineFormat.DELTA, true, true);
        @Nullable TableState[] before = {null};
        return anchor.commitsFrom(table, firstVersion, lastVersion).map(commit -> {
            TableState known = before[0];
            TableState state = known == null ? table.stateAt(commit.version()) : commit.applyTo(known);
            before[0] = state;
            if (snapshot != null && commit.version() == firstVersion) {
                return snapshot(table.snapshot(snapshot), commit, state);
            }
            LateFeed.requireOn(table, selection, commit.version(), state, onFrom -> "");
            return changes(commit, state);
        });
    }

    /** What the events of a version hold, given the state in force at it. */
    public RowShape shapeAt(long version, TableState state) {
        return state.metadata().hasSchema() || lastWithSchemaBefore(version) != null
                ? parse(version, state).shape()
                : RowShape.NO_COLUMNS;
    }

    /** Every row of a snapshot, given the commit of its version and the state in force at it. */
    public VersionPlan snapshot(Snapshot snapshot, Commit commit, TableState state) {
        ReaderFeatures.neededAt(snapshot.version(), state);
        if (!state.metadata().hasSchema() && snapshot.files().first() == null) {
            return noRows(commit, state);
        }
        RowShape shape = parse(snapshot.version(), state).shape();
        return new VersionPlan(
                Anchor.of(commit, state),
                commit.timestampMillis(),
                shape,
                shape,
                Order.SNAPSHOT,
                () -> snapshot.files().map(file -> new Part(file, ChangeType.SNAPSHOT, null)),
                Math.min(snapshot.logBytes(), MAX_PLANNING_BYTES),
                0);
    }

    /** The changes of a commit, given the state in force at it. */
    public VersionPlan changes(Commit commit, TableState state) {
        // This fails on a feature that might change what the data files mean.
        ReaderFeatures.neededAt(commit.version(), state);
        if (!state.metadata().hasSchema() && commit.fileCount(feed) == 0) {
            return noRows(commit, state);
        }
        Parsed now = parse(commit.version(), state);
        Metadata before = commit.metadata() == null ? null : lastWithSchemaBefore(commit.version());
        Shapes.OfChange change = before == null
                ? new Shapes.OfChange(now.shape(), false)
                : shapes.ofChange(commit.version(), before, now.metadata(), now.shape(), now.later());
        if (!change.isReplaced() && !spellsKeysAlike(now.shape(), change.ofRemoved())) {
            LOG.warn(
                    "Version {} of {} widens a key column, so that later events spell each key differently. Compaction"
                            + " will keep both spellings until the rows are moved to a snapshot.",
                    commit.version(),
                    name);
        }
        CommitParts files = new CommitParts(commit, feed);
        // Under a replaced schema an old row may read as equal to a new one only because its values are gone.
        Order paired = feed == Feed.FILES && !change.isReplaced() ? Order.BY_KEY_WITHOUT_COPIES : Order.BY_KEY;
        boolean isPaired = now.shape().isKeyed() && files.mayHaveBothSides();
        return new VersionPlan(
                Anchor.of(commit, state),
                commit.timestampMillis(),
                now.shape(),
                change.ofRemoved(),
                isPaired ? paired : Order.BY_FILE,
                files::parts,
                Math.min(commit.listed().file().size(), MAX_PLANNING_BYTES),
                isPaired ? files.bytes() : 0);
    }

    private static VersionPlan noRows(Commit commit, TableState state) {
        return new VersionPlan(
                Anchor.of(commit, state),
                commit.timestampMillis(),
                RowShape.NO_COLUMNS,
                RowShape.NO_COLUMNS,
                Order.BY_FILE,
                Sequence::empty,
                0,
                0);
    }

    /** The rows that a version without a schema holds or removes were written under the last one before it. */
    private Parsed parse(long version, TableState state) {
        Metadata metadata = state.metadata().hasSchema() ? state.metadata() : lastWithSchemaBefore(version);
        if (metadata == null) {
            throw ErrorCode.LOG_CORRUPT.error("Version " + version
                    + " has data files but no schema, and neither has any earlier version that the log still holds.");
        }
        Parsed parsed = last;
        if (parsed == null || !parsed.metadata().equals(metadata)) {
            List<Struct> later = shapes.latestSchemaOf(table);
            parsed = new Parsed(metadata, later, shapes.of(version, metadata, later));
            last = parsed;
        }
        return parsed;
    }

    private @Nullable Metadata lastWithSchemaBefore(long version) {
        try {
            for (long earlier = version - 1; earlier >= 0; earlier--) {
                Metadata metadata = table.stateAt(earlier).metadata();
                if (metadata.hasSchema()) {
                    return metadata;
                }
            }
        } catch (DeltafeedException e) {
            // The first version that retention has left has no schema but its own.
            if (e.code() != ErrorCode.HISTORY_LOST && e.code() != ErrorCode.COMMIT_MISSING) {
                throw e;
            }
        }
        return null;
    }

    private boolean spellsKeysAlike(RowShape now, RowShape before) {
        for (int i = 0; i < now.key().fields().size(); i++) {
            ColumnType from = before.key().fields().get(i).type();
            ColumnType to = now.key().fields().get(i).type();
            boolean sameDigits =
                    (from instanceof Decimal narrow && to instanceof Decimal wide && narrow.scale() == wide.scale())
                            || to == Scalar.SHORT
                            || to == Scalar.INTEGER
                            || to == Scalar.LONG;
            boolean showsType = keysCarryTypes && !now.key().fields().get(i).hashed();
            if (!from.equals(to) && (showsType || !sameDigits)) {
                return false;
            }
        }
        return true;
    }
}
