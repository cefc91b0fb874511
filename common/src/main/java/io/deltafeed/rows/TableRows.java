package io.deltafeed.rows;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.TableState;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import io.deltafeed.core.TableName;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.ReaderFeatures;
import io.deltafeed.log.Snapshot;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.Decimal;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Evolution;
import io.deltafeed.schema.Schemas;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns one table's versions into events. Each version is read under its own schema. */
public final class TableRows {
    private static final Logger LOG = LoggerFactory.getLogger(TableRows.class);

    private static final VersionRows NO_ROWS = new VersionRows() {
        @Override
        public boolean isLongStep() {
            return false;
        }

        @Override
        public Sequence<RowEvent> from(RowPosition position, BooleanSupplier abandoned) {
            return Sequence.empty();
        }
    };

    private final DeltaTable table;
    private final TableName name;
    private final Feed feed;
    private final RowsConfig config;
    private final Spill spill;
    private final InstantSource clock;

    public TableRows(DeltaTable table, TableName name, Feed feed, RowsConfig config, Spill spill, InstantSource clock) {
        this.table = table;
        this.name = name;
        this.feed = feed;
        this.config = config;
        this.spill = spill;
        this.clock = clock;
    }

    /**
     * Fails if the schema lacks a key column. Metadata without a schema passes, since it says nothing of columns.
     *
     * @return the names in {@code columns} that it lacks, which events leave out
     */
    public static List<String> check(TableName name, RowsConfig config, Metadata metadata) {
        if (!metadata.hasSchema()) {
            return List.of();
        }
        Struct row = RowShape.of(name, config, Schemas.of(metadata)).row();
        return config.columns().stream()
                .filter(column -> row.field(column) == null)
                .toList();
    }

    /** Every row of a snapshot. */
    public VersionRows of(Snapshot snapshot) {
        TableState state = snapshot.state();
        ReaderFeatures.neededAt(snapshot.version(), state);
        if (!state.metadata().hasSchema() && snapshot.files().first() == null) {
            return NO_ROWS;
        }
        RowShape shape = RowShape.of(name, config, schema(snapshot.version(), state));
        long commitMillis = table.commit(snapshot.version()).timestampMillis();
        return new RowsByFile(
                () -> snapshot.files().map(file -> new Part(file, ChangeType.SNAPSHOT, null)),
                (part, fromRow) -> PartRows.open(part, fromRow, shape, table.files()),
                new Envelope(shape, snapshot.version(), commitMillis, clock));
    }

    /** The changes of a commit, given the state in force at it. */
    public VersionRows of(Commit commit, TableState state) {
        // It fails on a feature that might change what the data files mean.
        ReaderFeatures.neededAt(commit.version(), state);
        if (!state.metadata().hasSchema() && commit.fileCount(feed) == 0) {
            return NO_ROWS;
        }
        Struct schema = schema(commit.version(), state);
        Struct earlier = schemaBefore(commit, schema);
        RowShape shape = RowShape.of(name, config, schema);
        RowShape ofRemoved =
                earlier.equals(schema) ? shape : shape.withKeysOf(earlier, Evolution.readable(earlier, shape.row()));
        boolean isReplaced = !earlier.equals(schema) && !Evolution.keepsEverything(earlier, schema);
        String subject = "Version " + commit.version() + " of " + name;
        if (!isReplaced && !spellsKeysAlike(shape, ofRemoved)) {
            LOG.warn(
                    "{} widens a key column, so that later events spell each key differently. Compaction will keep"
                            + " both spellings: send a snapshot to a new topic if it must mirror the table.",
                    subject);
        }
        BiFunction<Part, Long, Sequence<PartRows.Row>> reader = (part, fromRow) ->
                PartRows.open(part, fromRow, part.type() == ChangeType.DELETE ? ofRemoved : shape, table.files());
        Envelope envelope = new Envelope(shape, commit.version(), commit.timestampMillis(), clock);
        CommitParts files = new CommitParts(commit, feed);
        // Under a replaced schema an old row may read as equal to a new one only because its values are gone.
        return shape.isKeyed() && files.mayHaveBothSides()
                ? new RowsByKey(files, reader, envelope, feed == Feed.FILES && !isReplaced, spill, subject)
                : new RowsByFile(files::parts, reader, envelope);
    }

    /** The rows that a version without a schema holds or removes were written under the last one before it. */
    private Struct schema(long version, TableState state) {
        Struct schema = state.metadata().hasSchema() ? Schemas.of(state.metadata()) : lastSchemaBefore(version);
        if (schema == null) {
            throw ErrorCode.LOG_CORRUPT.error("Version " + version
                    + " has data files but no schema, and neither has any earlier version that the log still holds.");
        }
        return schema;
    }

    private Struct schemaBefore(Commit commit, Struct schema) {
        return commit.metadata() == null ? schema : requireNonNullElse(lastSchemaBefore(commit.version()), schema);
    }

    private @Nullable Struct lastSchemaBefore(long version) {
        try {
            for (long earlier = version - 1; earlier >= 0; earlier--) {
                Metadata metadata = table.stateAt(earlier).metadata();
                if (metadata.hasSchema()) {
                    return Schemas.of(metadata);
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
            if (!from.equals(to) && !(sameDigits && config.format() == RowsConfig.Format.JSON)) {
                return false;
            }
        }
        return true;
    }
}
