package io.deltafeed.export;

import io.deltafeed.actions.Metadata;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.log.Bound;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Start;
import io.deltafeed.log.StartPoint;
import io.deltafeed.log.VersionFinder;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.RowSchemas;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.rows.UnchangedRows;
import io.deltafeed.schema.RowIds;
import java.util.List;
import java.util.function.Consumer;

/** Settles what a {@link Selection} leaves open, and says what it chose. It waits for storage. */
final class ExportPlanner {

    /** How an export reads the table, and from where. */
    record Plan(RowOptions options, StreamPosition position) {
        Plan {
            if (options.unchanged() == UnchangedRows.SKIP && options.keys().isEmpty()) {
                throw ErrorCode.INVALID_REQUEST.error(
                        "--unchanged skip needs keys, to find each row's earlier values. Name them with --keys.");
            }
        }
    }

    private final DeltaTable table;
    private final VersionFinder versions;
    private final Selection selection;
    private final Consumer<String> notes;
    private final RowOptions asked;

    ExportPlanner(TableConfig config, VersionFinder versions, Selection selection, Consumer<String> notes) {
        this.table = versions.table();
        this.versions = versions;
        this.selection = selection;
        this.notes = notes;
        RowOptions own = config.rowOptions().withEnvelope(selection.envelope());
        Feed feed = selection.keys().stream().anyMatch(RowIds::isNamed) ? Feed.FILES : own.feed();
        this.asked = own.withFeed(selection.feed().orElse(feed))
                .withKeys(selection.keys().isEmpty() ? own.keys() : selection.keys())
                .withDuplicateKeys(selection.duplicateKeys().orElse(own.duplicateKeys()))
                .withUnchanged(selection.unchanged().orElse(own.unchanged()));
    }

    /** For a run without a position file. */
    Plan begin() {
        long latest = versions.latestVersion();
        long last = versions.lastVersion(selection.to(), versions.startVersion(), latest);
        Start from = selection.from().orElseGet(() -> new Bound.Version(lastChange(last)));
        StartPoint start = from == Start.SNAPSHOT
                ? new StartPoint(last, true, false, latest)
                : versions.find(from, from == Start.EARLIEST ? optionsAt(latest).feed() : asked.feed());
        if (from == Start.EARLIEST && start.version() > floor()) {
            notes.accept("The change feed has been on since version %d. For the versions from %d on, add --feed auto."
                    .formatted(start.version(), floor()));
        }
        if (selection.from().isPresent()) {
            versions.lastVersion(selection.to(), start.version(), latest);
        }
        RowOptions options = optionsAt(start.knownVersion());
        if (options.feed() != asked.feed() || !options.keys().equals(asked.keys())) {
            notes.accept(explain(options, start.knownVersion()));
        }
        if (start.lacksHistory()) {
            notes.accept(
                    "The changes before version %d cannot be read, so the events begin with a snapshot of that version."
                            .formatted(start.version()));
        }
        // The checks come before a position is stored, so that correcting the command is all that it takes.
        StreamPosition position = StreamPosition.at(table, start);
        if (start.version() > last) {
            RowSchemas.check(table, options, start.knownVersion());
        } else {
            RowSchemas.check(table, options, position, start.version());
        }
        return new Plan(options, position);
    }

    /** What an earlier run chose by itself stays, so that a job's events keep their shape. */
    Plan resume(PositionFile.Stored stored) {
        boolean keepsFeed = stored.feed() == Feed.FILES || asked.feed() == Feed.CHANGES;
        RowOptions options = selection.feed().isEmpty() && keepsFeed ? asked.withFeed(stored.feed()) : asked;
        if (options.feed() != Feed.CHANGES
                && options.keys().isEmpty()
                && stored.keys().equals(List.of(RowIds.COLUMN))) {
            options = options.withKeys(stored.keys());
        }
        if (stored.position().nextVersion() < versions.startVersion()) {
            throw ErrorCode.POSITION_UNSAFE.error("The position file goes on at version "
                    + stored.position().nextVersion() + ", which is below the table's startVersion.");
        }
        StreamPosition position = stored.cursor().positionUnder(options.withFeed(stored.feed()));
        if (position.inVersion() != null && !options.readsLike(stored.feed())) {
            notes.accept(
                    "The feed has changed, so version " + position.nextVersion() + " starts again from its first row.");
            position = new StreamPosition(position.anchor(), RowPosition.START, position.snapshot());
        }
        return new Plan(options, position);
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
        Feed read = options.rowFeed().at(table.stateAt(version).metadata().recordsChanges());
        // Pairing takes long, and matters here only if it can drop rows.
        boolean needsKeys = read == Feed.FILES || options.unchanged().areSkippedIn(read);
        RowOptions quickest = needsKeys ? options : options.withKeys(List.of());
        return RowStream.open(table, quickest, StreamPosition.before(table, version), version)
                        .events()
                        .first()
                != null;
    }

    private long floor() {
        return Math.max(versions.startVersion(), table.earliestVersion());
    }

    /** The change feed if it is on; otherwise the files, whose rows are paired by keys, or else by row ids. */
    private RowOptions optionsAt(long version) {
        Metadata metadata = table.stateAt(version).metadata();
        if (selection.feed().isPresent() || asked.feed() != Feed.CHANGES || metadata.recordsChanges()) {
            return asked;
        }
        RowOptions files = asked.withFeed(Feed.FILES);
        return files.keys().isEmpty() && metadata.rowIdColumn() != null
                ? files.withKeys(List.of(RowIds.COLUMN))
                : files;
    }

    private static String explain(RowOptions chosen, long version) {
        return "The change feed is off at version " + version
                + ", so rows come from the files that commits add and remove"
                + (chosen.keys().isEmpty()
                        ? ". A row that was only copied shows as a delete and an insert; --keys leaves such rows out."
                        : ", paired by " + String.join(", ", chosen.keys()) + ".");
    }
}
