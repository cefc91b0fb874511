package io.deltafeed.rows;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.log.Start;
import io.deltafeed.log.StartPoint;
import io.deltafeed.log.VersionFinder;
import org.jspecify.annotations.Nullable;

/**
 * A place among all of a table's events. A stream that is opened there gives exactly those that follow it.
 *
 * @param anchor at the last version that is done in whole or in part; before any, at the one before the start
 * @param inVersion the place inside that version, or null if all of it is done
 * @param snapshot present while that version is being read as a snapshot
 */
public record StreamPosition(
        Anchor anchor,
        @Nullable RowPosition inVersion,
        @Nullable SnapshotPin snapshot) {

    /** Before the changes of a version that exists. */
    public static StreamPosition before(DeltaTable table, long version) {
        return after(Anchor.before(table, version));
    }

    /** Before every row of a version, after which come the changes of later ones. */
    public static StreamPosition snapshotOf(DeltaTable table, long version) {
        return at(table, new StartPoint(version, true, false, version));
    }

    /** Where rows begin, so that a copy of them is the table. */
    public static StreamPosition at(DeltaTable table, StartPoint start) {
        StartPoint ofRows = start.forRows();
        return new StreamPosition(
                ofRows.anchorIn(table), ofRows.isSnapshot() ? RowPosition.START : null, ofRows.pinIn(table));
    }

    /** Looks a start up in the log, and fails if the options do not suit the table there. */
    public static StreamPosition find(DeltaTable table, RowOptions options, Start start) {
        StartPoint point = new VersionFinder(table, 0).find(start, options.feed());
        // This comes before a position is stored, so that correcting a misspelt name is all that it takes.
        RowSchemas.check(table, options, point.knownVersion());
        return at(table, point);
    }

    /** The last version of which nothing is left. */
    public long completeVersion() {
        return anchor.version() - (inVersion == null ? 0 : 1);
    }

    /** The version that the next event belongs to. */
    public long nextVersion() {
        return completeVersion() + 1;
    }

    /**
     * The setting that holds at a version for a stream that was opened here. A half-sent version ends as it began:
     * otherwise a repeated key could get its deletes, and never the creates that follow them.
     */
    public UnchangedRows unchangedAt(long version, UnchangedRows setting) {
        return version == nextVersion() && inVersion != null && inVersion.byKey()
                ? requireNonNullElse(inVersion.unchanged(), UnchangedRows.AUTO)
                : setting;
    }

    /** After all changes of the anchor's version. */
    public static StreamPosition after(Anchor version) {
        return new StreamPosition(version, null, null);
    }
}
