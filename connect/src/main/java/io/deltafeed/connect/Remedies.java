package io.deltafeed.connect;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;

/** What gets a stopped table going again in a worker. The reader's own messages know nothing of Connect. */
final class Remedies {
    private static final String RESTART = "restart the task.";

    private Remedies() {}

    /** The code, the cause and the remedy. */
    static String explain(DeltafeedException stop, Settings settings, String table) {
        return stop.code() + ": "
                + stop.withRemedy(of(stop.code(), settings, table)).getMessage();
    }

    private static String of(ErrorCode code, Settings settings, String table) {
        String anew = startAnew(settings, table);
        return switch (code) {
            case POSITION_UNSAFE,
                    TABLE_REPLACED,
                    HISTORY_LOST,
                    CHECKPOINT_CORRUPT,
                    KEY_COLUMN_MISSING,
                    LIMIT_EXCEEDED -> anew;
            case COMMIT_MISSING, LOG_CORRUPT, FILE_MISSING, FILE_CORRUPT, PATH_OUTSIDE_TABLE ->
                "If that can be mended, do so and " + RESTART + " " + anew;
            case DUPLICATE_KEY ->
                "To let the last row win, set duplicateKeys=allow. Otherwise correct the keys or the table's rows. "
                        + anew;
            case FEED_OFF -> "To go on from the data files while the feed is off, set feed=auto. That loses nothing.";
            case FORMAT_CANNOT_CARRY ->
                "If the converter carries such numbers, as those for Avro and Protobuf do, set nan=send. To send null for them outside keys, set nan=null.";
            case RECORD_TOO_LARGE -> "In a worker, memory.megabytes sets that limit, and columns chooses the columns.";
            case SPILL_FAILED -> "In a worker, spill.directory names that folder. After making room, " + RESTART;
            case INVALID_REQUEST -> "Change from or feed, or wait for the table to get there and " + RESTART;
            default -> "Once that is mended, " + RESTART;
        };
    }

    /** A source cannot read its topic, so its snapshot cannot delete the keys that the table no longer has. */
    private static String startAnew(Settings settings, String table) {
        String offset = "{\"offsets\":[{\"partition\":%s,\"offset\":{\"from\":\"snapshot\"}}]}"
                .formatted(Json.MAPPER.writeValueAsString(settings.topics().partitionOf(table)));
        return "For a right copy, start anew: stop the connector, delete the topic %s and each copy of it, PATCH the connector's offsets with %s, and resume.%s"
                .formatted(
                        settings.topics().of(table),
                        offset,
                        settings.topics().isShared(table) ? " Give the topic's other tables such an offset too." : "");
    }
}
