package io.deltafeed.publisher.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.policy.PolicyDigests;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.StreamPosition;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * How far one table's row events have been published. It is written in the transaction that writes the events. Its
 * JSON, with that of its parts, is a stored format: fields may be added, and none may be renamed.
 *
 * @param format 1 if a release wrote it, and its coverage has not been looked at since
 * @param epoch that of the rows in the checkpoint from which it started
 * @param anchor at the last version published in whole or in part; before any, at the one before the start
 * @param position inside that version, or null if all of it is published
 * @param snapshot present while that version is being published as a snapshot
 * @param target null if the topic held events for which there was no cursor, so that only a move can give a position
 * @param convergence present while a keyed table is being published as a snapshot
 * @param coverage null in format 1, for a table without keys or where the release did not record it
 * @param healAt the version after which a snapshot of that version is to repair the topic
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Cursor(
        int format,
        long epoch,
        Anchor anchor,
        @Nullable RowPosition position,
        @Nullable SnapshotPin snapshot,
        @Nullable RowTarget target,
        @Nullable Convergence convergence,
        @Nullable Coverage coverage,
        @Nullable Long healAt) {

    public static final int FORMAT = 2;

    public Cursor {
        requireNonNull(anchor, "anchor");
    }

    /** Stands in for a cursor that has been lost, so that a later move can be told from the epoch before it. */
    public static Cursor lost(long epoch) {
        return new Cursor(FORMAT, epoch, new Anchor(-1, "", null), null, null, null, null, null, null);
    }

    public static Cursor fromJson(byte[] json) {
        try {
            JsonNode stored = Json.MAPPER.readTree(json);
            int format = stored.path("format").asInt(0);
            if (format > FORMAT) {
                throw ErrorCode.POSITION_UNSAFE.error("Its row cursor has format " + format
                        + ", which this release does not know. Upgrade deltafeed.");
            } else if (format > 0) {
                return Json.MAPPER.treeToValue(stored, Cursor.class);
            }
        } catch (JacksonException e) {
            throw ErrorCode.POSITION_UNSAFE.error("Its row cursor is not one that deltafeed wrote.", e);
        }
        throw ErrorCode.POSITION_UNSAFE.error("Its row cursor is not one that deltafeed wrote.");
    }

    public byte[] toJson() {
        return Json.MAPPER.writeValueAsBytes(this);
    }

    /** The last version of which nothing is left to publish. */
    public long completeVersion() {
        return anchor.version() - (position == null ? 0 : 1);
    }

    /** The version that the next event belongs to. */
    public long nextVersion() {
        return completeVersion() + 1;
    }

    /** Whether a snapshot that heals the topic comes next. */
    public boolean awaitsHealing() {
        return healAt != null && position == null && anchor.version() >= healAt;
    }

    /** The version that the status shows. It does not count as published before the snapshot that it calls for. */
    public long publishedVersion() {
        return completeVersion() - (awaitsHealing() ? 1 : 0);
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
                format,
                epoch,
                reached.anchor(),
                reached.inVersion(),
                reached.snapshot(),
                target,
                reached.snapshot() == null ? null : convergence,
                coverage,
                healAt);
    }

    public Cursor withTarget(RowTarget changed) {
        return new Cursor(format, epoch, anchor, position, snapshot, changed, convergence, coverage, healAt);
    }

    /** In the present format, since its coverage is known now. */
    public Cursor withCoverage(Coverage changed) {
        return new Cursor(FORMAT, epoch, anchor, position, snapshot, target, convergence, changed, healAt);
    }

    /** This cursor, after something has happened that may leave a consumer's copy wrong. */
    public Cursor after(Coverage event) {
        return coverage == null ? this : withCoverage(coverage.after(event));
    }

    /** Whether a stored cursor is this one. A reader works its cursors out before it is known whether a row is rejected. */
    public boolean isStoredAs(@Nullable Cursor stored) {
        return equals(stored) || after(Coverage.ROWS_REJECTED).equals(stored);
    }

    /** Whether some of the next version's records have been sent, and others have not. */
    public boolean hasHalfSentVersion() {
        return position != null
                && (!position.equals(RowPosition.START) || (convergence != null && convergence.deleted() > 0));
    }

    public Cursor withHealAt(@Nullable Long version) {
        return new Cursor(format, epoch, anchor, position, snapshot, target, convergence, coverage, version);
    }

    /** This cursor, after its snapshot has deleted that many more keys. */
    public Cursor afterDeleting(int keys) {
        Convergence now = requireNonNull(convergence).afterDeleting(keys);
        return new Cursor(format, epoch, anchor, position, snapshot, target, now, coverage, healAt);
    }

    /** Whether its topic may still have keys that this target's policy would hash, or keep back with their rows. */
    public boolean hasSentKeysHiddenBy(RowTarget now) {
        PolicyDigests policy = now.policyOrNone();
        if (target == null || (policy.keys().isEmpty() && policy.where().isEmpty())) {
            return false;
        }
        return !policy.keys().equals(target.policyOrNone().keys())
                || !policy.where().equals(target.policyOrNone().where())
                || coverage == Coverage.POLICY_CHANGED
                || (convergence != null && convergence.hasHiddenKeys() != null);
    }

    /**
     * The other topics whose keys a snapshot into that target must delete, if the table lacks them. There are none where
     * the keys are made otherwise now: a consumer could not read the old ones. A new topic is also
     * the way to be rid of private keys, so those are not repeated in it.
     */
    public List<String> topicsLeftFor(RowTarget now) {

        if (target == null || now.keys().isEmpty() || !target.makesKeysLike(now) || hasSentKeysHiddenBy(now)) {
            return List.of();
        }
        return Stream.concat(
                        convergence == null ? Stream.empty() : convergence.earlierTopics().stream(),
                        Stream.of(target.topic()))
                .filter(topic -> !topic.equals(now.topic()))
                .toList();
    }
}
