package io.deltafeed.export;

import io.deltafeed.actions.Metadata;
import io.deltafeed.changes.SharedHistory;
import io.deltafeed.config.StartFrom;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.RowSchemas;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.schema.RowIds;
import java.util.List;
import java.util.function.Consumer;

/** Settles what a {@link Selection} leaves open, and says what it chose. It waits for storage. */
final class StartFinder {
    private final DeltaTable table;
    private final Selection selection;
    private final Consumer<String> notes;
    private final long startVersion;
    private final SharedHistory history;
    private final RowOptions asked;

    StartFinder(TableConfig config, DeltaTable table, Selection selection, Consumer<String> notes) {
        this.table = table;
        this.selection = selection;
        this.notes = notes;
        this.startVersion = config.startVersion();
        this.history = new SharedHistory(table, startVersion);
        RowOptions own = RowOptions.of(config).withEnvelope(selection.envelope());
        Feed feed = selection.keys().stream().anyMatch(RowIds::isNamed) ? Feed.FILES : own.feed();
        this.asked = own.withFeed(selection.feed().orElse(feed))
                .withKeys(selection.keys().isEmpty() ? own.keys() : selection.keys())
                .withDuplicateKeys(selection.duplicateKeys().orElse(own.duplicateKeys()));
    }

    /** Finds where to start when there is no position file yet. */
    Start find() {
        long latest = history.latestVersion();
        long last = history.lastVersion(selection.to(), startVersion, latest);
        StartFrom from = selection.from().orElse(null);
        boolean isSnapshot = from instanceof StartFrom.Snapshot;
        long first = from == null ? lastChange(last) : isSnapshot ? last : firstVersion(from, latest);
        if (from != null) {
            history.lastVersion(selection.to(), first, latest);
        }
        long known = Math.min(first, latest);
        RowOptions options = optionsAt(known);
        if (options.feed() != asked.feed() || !options.keys().equals(asked.keys())) {
            notes.accept(explain(options, known));
        }
        // The checks come before a position is stored, so that correcting the command is all that it takes.
        if (first > last) {
            RowSchemas.check(table, options, known);
            return new Start(options, StreamPosition.after(table, first - 1));
        }
        boolean lacksHistory = from instanceof StartFrom.Earliest && history.needsSnapshotAt(first, options.feed());
        if (lacksHistory) {
            notes.accept(
                    "The changes before version %d cannot be read, so the events begin with a snapshot of that version."
                            .formatted(first));
        }
        StreamPosition position = isSnapshot || lacksHistory
                ? StreamPosition.snapshotOf(table, first)
                : StreamPosition.before(table, first);
        RowSchemas.check(table, options, position, first);
        return new Start(options, position);
    }

    /** What an earlier run chose by itself stays, so that a job's events keep their shape. */
    Start resume(PositionFile.Stored stored) {
        RowOptions options =
                selection.feed().isEmpty() && stored.feed() == Feed.FILES ? asked.withFeed(Feed.FILES) : asked;
        if (options.feed() == Feed.FILES
                && options.keys().isEmpty()
                && stored.keys().equals(List.of(RowIds.COLUMN))) {
            options = options.withKeys(stored.keys());
        }
        StreamPosition position = stored.position();
        if (position.nextVersion() < startVersion) {
            throw ErrorCode.POSITION_UNSAFE.error("The position file goes on at version " + position.nextVersion()
                    + ", which is below the table's startVersion.");
        } else if (!options.withFeed(stored.feed()).orderDigest().equals(stored.order())) {
            throw ErrorCode.POSITION_UNSAFE.error("The keys or the policy have changed since the position file was"
                    + " written, so the earlier events are out of date.");
        } else if (position.inVersion() != null && options.feed() != stored.feed()) {
            notes.accept(
                    "The feed has changed, so version " + position.nextVersion() + " starts again from its first row.");
            position = new StreamPosition(position.anchor(), RowPosition.START, position.snapshot());
        }
        return new Start(options, position);
    }

    private long firstVersion(StartFrom from, long latest) {
        if (!(from instanceof StartFrom.Earliest)) {
            return history.firstVersion(from, asked.feed(), latest);
        }
        long first = history.firstVersion(from, optionsAt(latest).feed(), latest);
        long floor = floor();
        if (first > floor) {
            notes.accept("The change feed has been on since version %d. For the versions from %d on, add --feed files."
                    .formatted(first, floor));
        }
        return first;
    }

    /** The version after the last if no commit that the log still holds has an event. */
    private long lastChange(long last) {
        for (long version = last, floor = floor(); version >= floor; version--) {
            Commit commit = table.commit(version);
            if (commit.fileCount(Feed.CHANGES) + commit.fileCount(Feed.FILES) > 0 && hasEvents(version)) {
                return version;
            }
        }
        notes.accept(
                "No commit that the log still holds has changed rows. For the rows as they are, add --from snapshot.");
        return last + 1;
    }

    /** Files do not tell: a rewrite may only copy rows, and a policy may drop them all. */
    private boolean hasEvents(long version) {
        RowOptions options = optionsAt(version);
        // Pairing takes long, and drops no row of a change feed.
        RowOptions quickest = options.feed() == Feed.CHANGES ? options.withKeys(List.of()) : options;
        return RowStream.open(table, quickest, StreamPosition.before(table, version), version)
                        .events()
                        .first()
                != null;
    }

    private long floor() {
        return Math.max(startVersion, table.earliestVersion());
    }

    /** The change feed if it is on; otherwise the files, whose rows are paired by keys, or else by row ids. */
    private RowOptions optionsAt(long version) {
        Metadata metadata = table.stateAt(version).metadata();
        if (selection.feed().isPresent() || asked.feed() == Feed.FILES || metadata.recordsChanges()) {
            return asked;
        }
        RowOptions files = asked.withFeed(Feed.FILES);
        return files.keys().isEmpty() && RowIds.areTracked(metadata) ? files.withKeys(List.of(RowIds.COLUMN)) : files;
    }

    private static String explain(RowOptions chosen, long version) {
        return "The change feed is off at version " + version
                + ", so rows come from the files that commits add and remove"
                + (chosen.keys().isEmpty()
                        ? ". A row that was only copied shows as a delete and an insert; --keys leaves such rows out."
                        : ", paired by " + String.join(", ", chosen.keys()) + ".");
    }
}
