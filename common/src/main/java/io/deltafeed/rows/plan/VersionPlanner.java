package io.deltafeed.rows.plan;

import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.TableState;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Snapshot;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.log.TableVersion;
import io.deltafeed.log.VersionCheck;
import io.deltafeed.log.VersionWalk;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.rows.UnchangedRows;
import io.deltafeed.rows.plan.VersionPlan.Order;
import io.deltafeed.schema.ColumnType.Struct;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Plans one table's versions, each under its own schema. It waits for storage. Thread-safe. */
public final class VersionPlanner {

    /** A large log file is streamed, so that reading it holds no more than this. */
    private static final long MAX_PLANNING_BYTES = 12 << 20;

    private record Parsed(Metadata metadata, List<Struct> later, RowShape shape) {}

    private final DeltaTable table;

    private final Feed feed;
    private final LongFunction<UnchangedRows> unchangedAt;
    private final Shapes shapes;

    /** Most versions have the schema of the one before, and then share its shape. */
    private volatile @Nullable Parsed last;

    public VersionPlanner(DeltaTable table, RowOptions options) {
        this(table, options, version -> options.unchanged());
    }

    /** For a stream that is opened at that position, which may be inside a version that began under other options. */
    public VersionPlanner(DeltaTable table, RowOptions options, StreamPosition opened) {
        this(table, options, version -> opened.unchangedAt(version, options.unchanged()));
    }

    private VersionPlanner(DeltaTable table, RowOptions options, LongFunction<UnchangedRows> unchangedAt) {
        this.table = table;
        this.feed = options.rowFeed();
        this.unchangedAt = unchangedAt;
        this.shapes = new Shapes(options);
    }

    /** The versions from a position to the last one, or {@code TABLE_REPLACED} unless the position is in this table. */
    public Sequence<VersionPlan> range(StreamPosition from, long lastVersion) {
        long first = from.nextVersion();
        SnapshotPin pin = from.snapshot();
        if (pin == null) {
            return walk(from.anchor(), first, lastVersion, feed).map(this::changes);
        }
        // A snapshot needs no change feed.
        return walk(from.anchor(), first, Math.min(first, lastVersion), Feed.FILES)
                .map(version -> snapshot(table.snapshot(pin), version))
                .then(() -> first < lastVersion
                        ? range(StreamPosition.after(from.anchor()), lastVersion)
                        : Sequence.empty());
    }

    private VersionWalk walk(Anchor anchor, long firstVersion, long lastVersion, Feed read) {
        return VersionWalk.from(
                anchor, firstVersion, lastVersion, new VersionCheck(table, read, VersionCheck.FeedRemedy.NONE), null);
    }

    /** What the events of a version hold. */
    public RowShape shapeAt(long version) {
        TableState state = table.stateAt(version);
        return state.metadata().hasSchema() || lastWithSchemaBefore(version) != null
                ? parse(version, state).shape()
                : RowShape.NO_COLUMNS;
    }

    private VersionPlan snapshot(Snapshot snapshot, TableVersion version) {
        TableState state = version.state();
        if (!state.metadata().hasSchema() && snapshot.files().first() == null) {
            return noRows(version);
        }
        RowShape shape = parse(snapshot.version(), state).shape();
        return new VersionPlan(
                version.anchor(),
                version.commit().snapshotMillis(),
                shape,
                shape,
                Order.SNAPSHOT,
                () -> snapshot.files().map(file -> new FilePart(file, ChangeType.SNAPSHOT, null)),
                Math.min(snapshot.listBytes(), MAX_PLANNING_BYTES),
                true,
                false);
    }

    private VersionPlan changes(TableVersion version) {
        Commit commit = version.commit();
        TableState state = version.state();
        Feed read = feed.at(state.metadata().recordsChanges());
        if (!state.metadata().hasSchema() && commit.fileCount(read) == 0) {
            return noRows(version);
        }
        Parsed now = parse(commit.version(), state);
        Metadata before = commit.metadata() == null ? null : lastWithSchemaBefore(commit.version());
        Shapes.OfChange change = before == null
                ? new Shapes.OfChange(now.shape(), false, false)
                : shapes.ofChange(commit.version(), before, now.metadata(), now.shape(), now.later());

        CommitParts files = new CommitParts(commit, read);
        boolean skipsCopies = unchangedAt.apply(commit.version()).areSkippedIn(read);
        // Under a replaced schema an old row may read as equal to a new one only because its values are gone.
        Order paired = skipsCopies && !change.isReplaced() && !change.outdatesCopies()
                ? Order.BY_KEY_WITHOUT_COPIES
                : Order.BY_KEY;
        boolean isPaired = now.shape().isKeyed() && files.mayHaveBothSides();
        return new VersionPlan(
                version.anchor(),
                version.commit().timestampMillis(),
                now.shape(),
                files.hasCdcFiles() ? now.shape() : change.ofRemoved(),
                isPaired ? paired : Order.BY_FILE,
                files::parts,
                Math.min(commit.listBytes(), MAX_PLANNING_BYTES),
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

    private static VersionPlan noRows(TableVersion version) {
        return new VersionPlan(
                version.anchor(),
                version.commit().timestampMillis(),
                RowShape.NO_COLUMNS,
                RowShape.NO_COLUMNS,
                Order.BY_FILE,
                Sequence::empty,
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
            if (!e.code().isVersionGone()) {
                throw e;
            }
        }
        return null;
    }
}
