package io.deltafeed.server.tables;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.TableState;
import io.deltafeed.changes.Capabilities;
import io.deltafeed.config.ServerConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Json;
import io.deltafeed.core.Sequence;
import io.deltafeed.lines.Line;
import io.deltafeed.log.LogSnapshot;
import io.deltafeed.log.Snapshot;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.policy.FileFilter;
import io.deltafeed.server.access.Catalog;
import io.deltafeed.server.access.SharedTable;
import io.deltafeed.server.hints.Hints;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The live files of one version, less those that the policy or the hints rule out. */
record SnapshotQuery(
        Catalog catalog,
        SharedTable table,
        SnapshotRequest request,
        Capabilities client,
        SnapshotCursors cursors,
        LongConsumer reserveForFiles)
        implements FileQuery<SnapshotQuery.Bookmark> {
    private static final String REFRESH_TOKEN = "refreshToken";

    /**
     * A place in a snapshot.
     *
     * @param index among all of its files, whether or not the hints keep them
     * @param rows that earlier pages have given towards the limit
     */
    record Bookmark(SnapshotPin pin, long index, long rows) {}

    @Override
    public String tokenScope() {
        // Spark sends the refresh fields with the first page only. The token pins the version that they chose.
        SnapshotRequest repeated = new SnapshotRequest(request.moment(), request.hints(), false, Optional.empty());
        return "snapshot " + Json.MAPPER.writeValueAsString(repeated);
    }

    @Override
    public Class<Bookmark> bookmarkType() {
        return Bookmark.class;
    }

    @Override
    public Answer<Bookmark> answer(@Nullable Bookmark from, long maxFiles) {
        Snapshot snapshot = from == null ? choose() : table.log().snapshot(from.pin());
        long version = snapshot.version();
        TableState state = table.log().stateAt(snapshot.version());
        TableHead head = TableHead.of(version, state, client);
        Predicate<FileAction> isAllowed =
                new FileFilter(table.config().policy(), table.log()).at(version, state.metadata());
        reserveForFiles.accept(snapshot.verify());

        Bookmark start = from == null ? new Bookmark(snapshot.pin(), 0, 0) : from;
        ServerConfig.Queries settings = catalog.config().server().queries();
        Hints hints = settings.evaluateJsonPredicateHints() || request.hints().predicate() == null
                ? request.hints()
                : Hints.NONE;
        Hints.Selection selection = hints.select(state.metadata(), start.rows());
        Long timestamp = request.moment().isPresent() ? commitTime(version) : null;
        String refreshToken = request.includeRefreshToken()
                ? catalog.tokens()
                        .issue(REFRESH_TOKEN, table.tokenScope(), snapshot.pin(), settings.refreshTokenLifetime())
                : null;
        return new Answer<>(
                version,
                version,
                head.format(),
                head.lines(),
                () -> lines(
                        cursors.open(table.log(), snapshot, start.index()),
                        isAllowed,
                        selection,
                        state.metadata(),
                        timestamp,
                        maxFiles),
                LogSnapshot.of(snapshot).longestLineChars(),
                refreshToken);
    }

    private Snapshot choose() {
        if (request.refreshToken().isEmpty()) {
            return table.log().snapshot(table.versionAt(request.moment()));
        }
        SnapshotPin pin = catalog.tokens()
                .open(REFRESH_TOKEN, table.tokenScope(), request.refreshToken().get(), SnapshotPin.class);
        return table.log().snapshot(pin);
    }

    private Sequence<Answer.Entry<Bookmark>> lines(
            SnapshotCursors.Cursor cursor,
            Predicate<FileAction> isAllowed,
            Hints.Selection selection,
            Metadata metadata,
            @Nullable Long timestamp,
            long maxFiles) {
        SnapshotPin pin = cursor.pin();
        Long version = request.moment().isPresent() ? pin.version() : null;
        return Sequence.<Answer.Entry<Bookmark>>from(
                () -> {
                    while (!selection.hasEnough()) {
                        AddFile file = cursor.next();
                        long rowsBefore = selection.rows();
                        if (file == null) {
                            return null;
                        } else if (isAllowed.test(file) && selection.keep(file)) {
                            return new Answer.Entry<>(
                                    new Line.SnapshotLine(file, version, timestamp, metadata),
                                    new Bookmark(pin, cursor.index(), rowsBefore));
                        }
                    }
                    return null;
                },
                maxFiles == Long.MAX_VALUE ? cursor::close : () -> cursors.park(cursor));
    }

    /** Null for a version that retention has left in a checkpoint alone. */
    private @Nullable Long commitTime(long version) {
        try {
            return table.log().commit(version).timestampMillis();
        } catch (DeltafeedException e) {
            if (e.code().isVersionGone()) {
                return null;
            }
            throw e;
        }
    }
}
