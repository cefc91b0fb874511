package io.deltafeed.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.log.SnapshotPin;
import java.util.Base64;
import java.util.Optional;
import tools.jackson.core.JacksonException;

/**
 * What a sink stores: its position, with the settings under which it got there. The component names are a stored format.
 *
 * @param order the {@link RowOptions#orderDigest} under which the position was reached
 */
public record RowCursor(StreamPosition position, Feed feed, String order) {

    public RowCursor {
        requireNonNull(position.anchor().tableId());
        requireNonNull(feed);
        requireNonNull(order);
        SnapshotPin pin = position.snapshot();
        if (position.nextVersion() < 0
                || (pin != null && (pin.version() != position.nextVersion() || position.inVersion() == null))) {
            throw new IllegalArgumentException("no stream has such a position");
        }
    }

    public static RowCursor at(StreamPosition position, RowOptions options) {
        return new RowCursor(position, options.feed(), options.orderDigest());
    }

    /** Reads a cursor's {@link #text}, and fails with {@code INVALID_REQUEST} on any other. */
    public static RowCursor parse(String text) {
        try {
            return Optional.ofNullable(
                            Json.MAPPER.readValue(Base64.getUrlDecoder().decode(text.strip()), RowCursor.class))
                    .orElseThrow(IllegalArgumentException::new);
        } catch (IllegalArgumentException | JacksonException e) {
            throw ErrorCode.INVALID_REQUEST.error(
                    "The cursor is damaged. Use one that deltafeed gave, just as it was given.");
        }
    }

    public String text() {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Json.MAPPER.writeValueAsBytes(this));
    }

    /** Gives the position, unless the rows that follow it under these options would not continue the sink's copy. */
    public StreamPosition positionUnder(RowOptions options) {
        if (!options.withFeed(feed).orderDigest().equals(order)) {
            throw ErrorCode.POSITION_UNSAFE.error(
                    "The keys or the policy have changed since this position was reached, so the earlier rows are out of date.");
        } else if (!options.readsLike(feed) && position.inVersion() != null) {
            throw ErrorCode.INVALID_REQUEST.error(
                    "The cursor is inside a version, where the feed cannot change. Leave out feed.");
        }
        return position;
    }
}
