package io.deltafeed.publisher.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.StreamPosition;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * How far one table's row events have been published. It is written in the transaction that writes the events. Its
 * JSON, with that of its parts, is a stored format: fields may be added, and none may be renamed.
 *
 * @param epoch that of the rows in the checkpoint from which it started
 * @param anchor at the last version published in whole or in part; before any, at the one before the start
 * @param position inside that version, or null if all of it is published
 * @param snapshot present while that version is being published as a snapshot
 * @param target null if the topic held events for which there was no cursor, so that only a move can give a position
 * @param convergence present while a keyed table is being published as a snapshot
 * @param coverage null without keys, and in a cursor of a release that did not record it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Cursor(
        long epoch,
        Anchor anchor,
        @Nullable RowPosition position,
        @Nullable SnapshotPin snapshot,
        @Nullable RowTarget target,
        @Nullable Convergence convergence,
        @Nullable Coverage coverage) {

    private static final int FORMAT = 1;

    public Cursor {
        requireNonNull(anchor, "anchor");
    }

    public Cursor(
            long epoch,
            Anchor anchor,
            @Nullable RowPosition position,
            @Nullable SnapshotPin snapshot,
            @Nullable RowTarget target) {
        this(epoch, anchor, position, snapshot, target, null, null);
    }

    /** Stands in for a cursor that has been lost, so that a later move can be told from the epoch before it. */
    public static Cursor lost(long epoch) {
        return new Cursor(epoch, new Anchor(-1, "", null), null, null, null);
    }

    public static Cursor fromJson(byte[] json) {
        try {
            JsonNode stored = Json.MAPPER.readTree(json);
            int format = stored.path("format").asInt(0);
            if (format > FORMAT) {
                throw ErrorCode.POSITION_UNSAFE.error("Its row cursor has format " + format
                        + ", which this release does not know. Upgrade deltafeed.");
            } else if (format == FORMAT) {
                return Json.MAPPER.treeToValue(stored, Cursor.class);
            }
        } catch (JacksonException e) {
            throw ErrorCode.POSITION_UNSAFE.error("Its row cursor is not one that deltafeed wrote.", e);
        }
        throw ErrorCode.POSITION_UNSAFE.error("Its row cursor is not one that deltafeed wrote.");
    }

    public byte[] toJson() {
        ObjectNode stored = Json.MAPPER.createObjectNode().put("format", FORMAT);
        return Json.MAPPER.writeValueAsBytes(stored.setAll(Json.MAPPER.<ObjectNode>valueToTree(this)));
    }

    /** The last version of which nothing is left to publish. */
    public long completeVersion() {
        return anchor.version() - (position == null ? 0 : 1);
    }

    /** The version that the next event belongs to. */
    public long nextVersion() {
        return completeVersion() + 1;
    }

    /** Whether the rows start again from that origin. */
    public boolean isMovedBy(Origin origin) {
        return origin.epoch() > epoch;
    }

    public StreamPosition inStream() {
        return new StreamPosition(anchor, position, snapshot);
    }

    public Cursor at(StreamPosition reached) {
        return new Cursor(
                epoch,
                reached.anchor(),
                reached.inVersion(),
                reached.snapshot(),
                target,
                reached.snapshot() == null ? null : convergence,
                coverage);
    }

    public Cursor withTarget(RowTarget changed) {
        return new Cursor(epoch, anchor, position, snapshot, changed, convergence, coverage);
    }

    public Cursor withCoverage(@Nullable Coverage changed) {
        return new Cursor(epoch, anchor, position, snapshot, target, convergence, changed);
    }

    /** This cursor, after its snapshot has deleted that many more keys. */
    public Cursor afterDeleting(int keys) {
        Convergence was = requireNonNull(convergence);
        return new Cursor(
                epoch,
                anchor,
                position,
                snapshot,
                target,
                new Convergence(was.startOffsets(), was.deleted() + keys, was.isRecovery()),
                coverage);
    }
}
