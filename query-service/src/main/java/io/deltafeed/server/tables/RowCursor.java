package io.deltafeed.server.tables;

import static java.util.Objects.requireNonNull;

import io.deltafeed.changes.Bound;
import io.deltafeed.changes.SharedHistory;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.server.access.SharedTable;
import io.deltafeed.server.http.Refusal;
import java.util.Base64;
import java.util.Optional;
import tools.jackson.core.JacksonException;

/**
 * Where a client of {@code /rows} goes on. Clients store it, so the component names are part of its format.
 *
 * <p>It has no signature, so that it outlasts every signing key. A client can therefore make one up, and a cursor is
 * checked as a {@code startingVersion} is.
 *
 * @param order the {@link RowOptions#orderDigest} under which the position was reached
 */
record RowCursor(StreamPosition position, Feed feed, String order) {
    RowCursor {
        requireNonNull(position.anchor().tableId());
        requireNonNull(feed);
        requireNonNull(order);
        SnapshotPin pin = position.snapshot();
        if (position.nextVersion() < 0
                || (pin != null && (pin.version() != position.nextVersion() || position.inVersion() == null))) {
            throw new IllegalArgumentException("no stream has such a position");
        }
    }

    static RowCursor at(StreamPosition position, RowOptions options) {
        return new RowCursor(position, options.feed(), options.orderDigest());
    }

    static RowCursor parse(String text) {
        try {
            return Optional.ofNullable(
                            Json.MAPPER.readValue(Base64.getUrlDecoder().decode(text), RowCursor.class))
                    .orElseThrow(RowCursor::damaged);
        } catch (IllegalArgumentException | JacksonException e) {
            throw damaged();
        }
    }

    String text() {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Json.MAPPER.writeValueAsBytes(this));
    }

    /** Refuses unless the rows that follow, under these options, continue the copy that the client has. */
    void requireIn(SharedTable table, RowOptions options) {
        SharedHistory history = table.history();
        if (position.nextVersion() < table.config().startVersion()) {
            // This refuses, before any answer could tell of the versions that are not shared.
            history.firstVersion(new Bound.Version(position.nextVersion()));
        }
        try {
            positionIn(table).anchor().requireIn(table.log(), table.log().latestVersion());
        } catch (DeltafeedException e) {
            // Its message quotes the cursor, which is the client's text.
            throw e.code() != ErrorCode.TABLE_REPLACED
                    ? e
                    : e.code().error("The table has been replaced, or the cursor is that of another table.");
        }
        if (!options.withFeed(feed).orderDigest().equals(order)) {
            throw ErrorCode.POSITION_UNSAFE.error(
                    "Its keys or its policy have changed since the cursor was made, so the earlier rows are out of date.");
        } else if (options.feed() != feed && position.inVersion() != null) {
            throw Refusal.invalid("The cursor is inside a version, where the feed cannot change. Leave out feed.");
        }
    }

    /** A commit before {@code startVersion} is not compared, since the outcome would tell of that commit. */
    StreamPosition positionIn(SharedTable table) {
        Anchor anchor = position.anchor();
        return anchor.version() < table.config().startVersion()
                ? new StreamPosition(new Anchor(anchor.version(), anchor.tableId(), null), null, null)
                : position;
    }

    private static Refusal damaged() {
        return Refusal.invalid("The cursor is damaged. Send the end.cursor of an earlier response as it is.");
    }
}
