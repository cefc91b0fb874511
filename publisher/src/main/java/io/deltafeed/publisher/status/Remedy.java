package io.deltafeed.publisher.status;

import io.deltafeed.core.ErrorCode;
import org.jspecify.annotations.Nullable;

/** The commands that get a stopped table going again. */
public final class Remedy {
    private Remedy() {}

    public static String move(String table, String to) {
        return "deltafeed checkpoint move " + quote(table) + " --to " + to;
    }

    public static String reset(String table) {
        return "deltafeed checkpoint reset " + quote(table);
    }

    /** The remedy for a table that has records in its topic, and no usable checkpoint. */
    public static String afterLastRecord(String table) {
        return "To go on after its records, run: " + move(table, "VERSION")
                + ", with the version after the last that 'deltafeed tail' shows whole.";
    }

    public static String alterTopic(String topic, String setting) {
        return "kafka-configs.sh --bootstrap-server BROKER --alter --topic " + topic + " --add-config "
                + (setting.matches("[\\w.=-]+") ? setting : quote(setting));
    }

    /** The remedy for rows whose cursor is lost or cannot be read. */
    public static String withoutCursor(String table) {
        return "To send the table as it is now, run: " + move(table, "snapshot --only rows")
                + ". To go on from a version, give that instead.";
    }

    /** The remedy for a record of that size, which the topic or the producer does not allow. */
    public static String allowRecord(String topic, int bytes) {
        return "If the producer's limit is the lower, raise max.request.size and buffer.memory under 'kafka:' and"
                + " restart. For the topic's, run: " + alterTopic(topic, "max.message.bytes=" + 2L * bytes);
    }

    /**
     * The remedy for a failure of the reader, which knows nothing of publishing. The publisher's own failures already
     * have their remedy in their message.
     *
     * @param version the last that is published whole, if that is known
     */
    static String of(ErrorCode code, String table, Part part, @Nullable Long version) {
        String only = part == Part.ROWS ? " --only rows" : "";
        String fromSnapshot = move(table, "snapshot" + only);
        return switch (code) {
            case HISTORY_LOST -> startAnew(table, only);
            // Rows follow their lines, so they cannot go on while the lines are still those of the earlier table.
            case TABLE_REPLACED ->
                startAnew(table, "")
                        + (part == Part.ROWS ? ". If its lines have been moved already, add" + only + "." : "");
            case COMMIT_MISSING, LOG_CORRUPT ->
                "Publishing goes on by itself once that is mended. To skip to the table as it is now, once it has a"
                        + " later log checkpoint, run: " + fromSnapshot;
            case LIMIT_EXCEEDED ->
                "To skip to the table as it is now, once it has a later log checkpoint that is within the limit, run: "
                        + fromSnapshot;
            case FILE_MISSING, FILE_CORRUPT, PATH_OUTSIDE_TABLE ->
                "Publishing goes on by itself once that is mended. To skip to the table as it is now, if that no longer has the file, run: "
                        + fromSnapshot + skipOne(table, part, version);
            case SPILL_FAILED ->
                "The rows go on by themselves once that is mended; 'deltafeed check' tries the folder.";
            case FEED_OFF ->
                "To go on from the data files while the feed is off, set 'feed: auto' under 'publish'. That needs no"
                        + " move, and loses nothing. Without keys, a row that was only copied is then a delete and an"
                        + " insert. To skip to the table as it is now, with the feed on, run: " + fromSnapshot;
            case FORMAT_CANNOT_CARRY ->
                part == Part.ROWS
                        ? "To send NaN as null, set 'nan: null' under 'rows'. Or choose another format, and run: "
                                + fromSnapshot
                        : "Set 'format: delta' and, if publishing had begun, run: " + move(table, "current");
            case DUPLICATE_KEY ->
                "Correct the keys or the table's rows, and then run: " + fromSnapshot
                        + ". To let the last row win, set 'duplicateKeys: allow' under 'rows'.";
            case CHECKPOINT_CORRUPT -> afterLastRecord(table);
            case INVALID_REQUEST -> "Change 'from', or wait for the table to get there.";
            case POLICY_MISMATCH,
                    SCHEMA_REFUSED,
                    REGISTRY_DENIED,
                    CATALOG_DENIED,
                    SHARE_DENIED,
                    TABLE_NOT_FOUND,
                    STORAGE_DENIED,
                    INVALID_CONFIGURATION ->
                "Publishing goes on by itself once that is mended; 'deltafeed check' tries it.";
            default -> "";
        };
    }

    private static String startAnew(String table, String only) {
        return "To go on from the table as it is now, run: " + move(table, "snapshot" + only)
                + ". From the oldest version that it still has: " + move(table, "earliest" + only);
    }

    /** It moves one part, since rows that are behind their lines would lose more than that version. */
    private static String skipOne(String table, Part part, @Nullable Long version) {
        return version == null
                ? ""
                : ". To skip version " + (version + 1) + " alone, which leaves a gap, run: "
                        + move(table, (version + 2) + " --only " + part);
    }

    /** A name stays one word in a shell, whatever it holds. */
    static String quote(String name) {
        return name.matches("\\w[\\w.-]*") ? name : "'" + name.replace("'", "'\\''") + "'";
    }
}
