package io.deltafeed.publisher.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.log.Anchor;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * How far one table's lines have been published. It is written in the transaction that writes the lines. Its JSON,
 * with that of its parts, is a stored format: fields may be added, and none may be renamed.
 *
 * @param version the last version published in whole or in part; before any, the one before the start
 * @param position how many lines of that version are published, or null if all are
 * @param commit the digest of that version's commit, or null if there was none to read
 * @param where the digest of the policy's condition under which {@code position} was counted, if there are both
 * @param linesOffSince while lines are off, the first version whose lines were not all written
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Checkpoint(
        long version,
        @Nullable Long position,
        String tableId,
        @Nullable String commit,
        Target target,
        Origin lines,
        Origin rows,
        @Nullable String where,
        @Nullable Long linesOffSince) {
    private static final int FORMAT = 1;

    public Checkpoint {
        requireNonNull(tableId, "tableId");
        requireNonNull(target, "target");
        requireNonNull(lines, "lines");
        requireNonNull(rows, "rows");
    }

    public static Checkpoint fromJson(byte[] json) {
        try {
            JsonNode stored = Json.MAPPER.readTree(json);
            int format = stored.path("format").asInt(0);
            if (format > FORMAT) {
                throw ErrorCode.POSITION_UNSAFE.error(
                        "Its checkpoint has format " + format + ", from a later release. Upgrade deltafeed.");
            } else if (format == FORMAT) {
                return Json.MAPPER.treeToValue(stored, Checkpoint.class);
            }
        } catch (JacksonException e) {
            throw ErrorCode.CHECKPOINT_CORRUPT.error("Its checkpoint is not one that deltafeed wrote.", e);
        }
        throw ErrorCode.CHECKPOINT_CORRUPT.error("Its checkpoint is not one that deltafeed wrote.");
    }

    public byte[] toJson() {
        ObjectNode fields = Json.MAPPER.valueToTree(this);
        return Json.MAPPER.writeValueAsBytes(
                Json.MAPPER.createObjectNode().put("format", FORMAT).setAll(fields));
    }

    /** The last version of which nothing is left to publish. Row events go no further. */
    public long completeVersion() {
        return position == null ? version : version - 1;
    }

    /** The version that the next line belongs to. */
    public long nextVersion() {
        return completeVersion() + 1;
    }

    public Anchor anchor() {
        return new Anchor(version, tableId, commit);
    }

    /** The same table further on, with {@code position} as in this record. */
    public Checkpoint advancedTo(Anchor reached, @Nullable Long position) {
        return new Checkpoint(
                reached.version(),
                position,
                reached.tableId(),
                reached.commit(),
                target,
                lines,
                rows,
                null,
                linesOffSince);
    }

    public Checkpoint withTarget(Target target) {
        return new Checkpoint(version, position, tableId, commit, target, lines, rows, where, linesOffSince);
    }

    public Checkpoint withOrigins(Origin lines, Origin rows) {
        return new Checkpoint(version, position, tableId, commit, target, lines, rows, where, linesOffSince);
    }

    public Checkpoint withWhere(@Nullable String where) {
        return new Checkpoint(version, position, tableId, commit, target, lines, rows, where, linesOffSince);
    }

    public Checkpoint withLinesOffSince(@Nullable Long linesOffSince) {
        return new Checkpoint(version, position, tableId, commit, target, lines, rows, where, linesOffSince);
    }
}
