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
import io.deltafeed.log.Anchor;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.ReaderFeatures;
import io.deltafeed.log.Snapshot;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.rows.plan.VersionPlan.Order;
import io.deltafeed.schema.ColumnType.Struct;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plans one table's versions, each under its own schema. It waits for storage. Thread-safe. */
public final class VersionPlanner {

    /** A large log file is streamed, so that reading it holds no more than this. */
    private static final long MAX_PLANNING_BYTES = 12 << 20;

    private record Parsed(Metadata metadata, List<Struct> later, RowShape shape) {}

    private final DeltaTable table;

    private final Feed feed;
    private final Shapes shapes;

    /** Most versions have the schema of the one before, and then share its shape. */
    private volatile @Nullable Parsed last;

    public VersionPlanner(DeltaTable table, Feed feed, Shapes shapes) {
        this.table = table;
        this.feed = feed;
        this.shapes = shapes;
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
                0,
                true,
                false);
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
                ? new Shapes.OfChange(now.shape(), false, false)
                : shapes.ofChange(commit.version(), before, now.metadata(), now.shape(), now.later());

        CommitParts files = new CommitParts(commit, feed);
        // Under a replaced schema an old row may read as equal to a new one only because its values are gone.
        Order paired = feed == Feed.FILES && !change.isReplaced() && !change.outdatesCopies()
                ? Order.BY_KEY_WITHOUT_COPIES
                : Order.BY_KEY;
        boolean isPaired = now.shape().isKeyed() && files.mayHaveBothSides();
        return new VersionPlan(
                Anchor.of(commit, state),
                commit.timestampMillis(),
                now.shape(),
                files.hasCdcFiles() ? now.shape() : change.ofRemoved(),
                isPaired ? paired : Order.BY_FILE,
                files::parts,
                Math.min(commit.listed().file().size(), MAX_PLANNING_BYTES),
                isPaired ? files.bytes() : 0,
                files.addsFiles(),
                change.outdatesCopies() && leavesCopies(commit.version(), now.shape(), files));
    }

    /** Whether rows that were published at the one version have other columns or keys at the other. */
    public boolean outdatesCopies(long earlierVersion, long version) {
        Metadata before = table.stateAt(earlierVersion).metadata();
        TableState state = table.stateAt(version);
        if (!before.hasSchema() || !state.metadata().hasSchema()) {
            return false;
        }
        Parsed now = parse(version, state);
        return shapes.ofChange(version, before, now.metadata(), now.shape(), now.later())
                .outdatesCopies();
    }

    /** With keys, a version that replaces every file also replaces every row of a copy. Change files have no old keys. */
    private boolean leavesCopies(long version, RowShape shape, CommitParts files) {
        return !table.wasEmptyBefore(version)
                && (!shape.isKeyed()
                        || files.hasCdcFiles()
                        || table.snapshot(version)
                                        .files()
                                        .skip(files.wholeFilesAdded())
                                        .first()
                                != null);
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
                0,
                false,
                false);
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
}
