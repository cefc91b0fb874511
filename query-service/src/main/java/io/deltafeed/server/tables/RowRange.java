package io.deltafeed.server.tables;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.StartPoint;
import io.deltafeed.log.VersionFinder;
import io.deltafeed.rows.RowCursor;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowSchemas;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.server.access.SharedTable;
import java.util.Optional;

/**
 * What is left of a request for rows. A page token carries it, so later commits do not alter later pages.
 *
 * @param firstVersion of the whole request; after {@code lastVersion} if nothing is new
 */
record RowRange(long firstVersion, long lastVersion, StreamPosition position) {

    static RowRange of(SharedTable table, RowsRequest request, RowOptions options) {
        return request.start()
                .map(start -> changes(table, start, request, options.feed()))
                .orElseGet(() -> snapshot(table, request.end()));
    }

    RowRange from(StreamPosition reached) {
        return new RowRange(firstVersion, lastVersion, reached);
    }

    /**
     * Refuses a cursor unless the rows that follow, under these options, continue the copy that the client has. A cursor
     * has no signature, so that it outlasts every signing key. A client can make one up, so it is checked as a
     * {@code startingVersion} is.
     */
    static void requireValid(RowCursor cursor, SharedTable table, RowOptions options) {
        // This comes first, before any answer could tell of the versions that are not shared.
        table.history().versions().requireShared(cursor.position().nextVersion());
        try {
            positionOf(cursor, table).anchor().requireIn(table.log());
        } catch (DeltafeedException e) {
            // Its message quotes the cursor, which is the client's text.
            throw e.code() != ErrorCode.TABLE_REPLACED
                    ? e
                    : e.code().error("The table has been replaced, or the cursor is that of another table.");
        }
        cursor.positionUnder(options);
    }

    /** Where a range of changes begins, also if it has no version yet. */
    static StreamPosition start(SharedTable table, RowsRequest request, StartPoint first) {
        return request.cursor()
                .map(cursor -> positionOf(cursor, table))
                .orElseGet(() -> StreamPosition.at(table.log(), first));
    }

    /** A commit before {@code startVersion} is not compared, since the outcome would tell of that commit. */
    private static StreamPosition positionOf(RowCursor cursor, SharedTable table) {
        Anchor anchor = cursor.position().anchor();
        return anchor.version() < table.config().startVersion()
                ? StreamPosition.after(new Anchor(anchor.version(), anchor.tableId(), null))
                : cursor.position();
    }

    private static RowRange changes(SharedTable table, Bound start, RowsRequest request, Feed feed) {
        VersionFinder versions = table.history().versions();
        StartPoint first = versions.find(start, feed);
        versions.requireReached(first.latestVersion());
        long last = versions.lastVersion(request.end(), first.version(), first.latestVersion());
        return new RowRange(first.version(), last, start(table, request, first));
    }

    private static RowRange snapshot(SharedTable table, Optional<Bound> end) {
        long latest = table.latestVersion();
        long version = end.isEmpty()
                ? latest
                : table.history().versions().lastVersion(end, table.config().startVersion(), latest);
        table.log().snapshot(version).verify();
        return new RowRange(version, version, StreamPosition.snapshotOf(table.log(), version));
    }

    /** Makes every check that needs only the log. */
    void check(DeltaTable table, RowOptions options) {
        try {
            RowSchemas.check(table, options, position, lastVersion);
        } catch (DeltafeedException e) {
            throw e.code() != ErrorCode.FEED_OFF
                    ? e
                    : e.withRemedy(
                            "Leave that version out, or ask with feed=auto, which reads the data files while the feed is off.");
        }
    }
}
