package io.deltafeed.server.tables;

import io.deltafeed.changes.Bound;
import io.deltafeed.changes.SharedHistory;
import io.deltafeed.config.StartFrom;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.log.DeltaTable;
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
    /** The whole of a request, once it has passed every check that needs only the log. */
    static RowRange of(SharedTable table, RowsRequest request, RowOptions options) {
        RowRange range = request.start()
                .map(start -> changes(table, start, request, options.feed()))
                .orElseGet(() -> snapshot(table, request.end()));
        if (range.firstVersion <= range.lastVersion) {
            range.check(table.log(), options);
        }
        return range;
    }

    RowRange from(StreamPosition reached) {
        return new RowRange(firstVersion, lastVersion, reached);
    }

    private static RowRange changes(SharedTable table, Bound start, RowsRequest request, Feed feed) {
        SharedHistory history = table.history();
        long latest = history.latestVersion();
        long first = start instanceof Bound.Version given
                ? history.firstVersion(new StartFrom.Version(given.version()), feed, latest)
                : history.firstVersion(start);
        long last = history.lastVersion(request.end(), first, latest);
        return new RowRange(first, last, start(table, request, first, last));
    }

    /** Where a range of changes begins, also if it has no version yet. */
    static StreamPosition start(SharedTable table, RowsRequest request, long first, long last) {
        return request.cursor()
                .map(cursor -> cursor.positionIn(table))
                .orElseGet(() -> first > last
                        ? StreamPosition.after(table.log(), last)
                        : StreamPosition.before(table.log(), first));
    }

    private static RowRange snapshot(SharedTable table, Optional<Bound> end) {
        long latest = table.latestVersion();
        long version = end.isEmpty()
                ? latest
                : table.history().lastVersion(end, table.config().startVersion(), latest);
        table.log().snapshot(version).verify();
        return new RowRange(version, version, StreamPosition.snapshotOf(table.log(), version));
    }

    private void check(DeltaTable table, RowOptions options) {
        try {
            RowSchemas.check(table, options, position, lastVersion);
        } catch (DeltafeedException e) {
            throw e.code() != ErrorCode.FEED_OFF
                    ? e
                    : e.code()
                            .error(
                                    e.getMessage()
                                            + " Leave that version out, or ask with feed=files for the rows of the files that each commit adds and removes.");
        }
    }
}
