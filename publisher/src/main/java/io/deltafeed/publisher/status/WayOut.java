package io.deltafeed.publisher.status;

import io.deltafeed.core.ErrorCode;

/** The commands that get a stopped table going again. */
public final class WayOut {
    private WayOut() {}

    public static String move(String table, String to) {
        return "deltafeed checkpoint move " + quote(table) + " --to " + to;
    }

    public static String reset(String table) {
        return "deltafeed checkpoint reset " + quote(table);
    }

    /** For a table whose position is known from its records alone. */
    public static String afterLastRecord(String table) {
        return "To go on after its records, run: " + move(table, "VERSION")
                + ", with the version after the last that 'deltafeed tail' shows whole.";
    }

    public static String alterTopic(String topic, String setting) {
        return "kafka-configs.sh --bootstrap-server BROKER --alter --topic " + topic + " --add-config " + setting;
    }

    /** For failures of the reader, which knows nothing of publishing. The publisher's own name their way out. */
    static String of(ErrorCode code, String table, Part part) {
        String only = part == Part.ROWS ? " --only rows" : "";
        String fromSnapshot = move(table, "snapshot" + only);
        return switch (code) {
            case HISTORY_LOST, TABLE_REPLACED ->
                "To go on from the table as it is now, run: " + fromSnapshot + ". From the changes that it still has: "
                        + move(table, "earliest" + only);
            case COMMIT_MISSING, LOG_CORRUPT, FILE_MISSING, FILE_CORRUPT, PATH_OUTSIDE_TABLE ->
                "Publishing goes on by itself once that is mended. To skip to the table as it is now, run: "
                        + fromSnapshot;
            case FEED_OFF ->
                "If publishing had begun, then run: " + fromSnapshot
                        + ". Or set 'feed: files' and, if publishing had begun, run: " + move(table, "current");
            case FORMAT_CANNOT_CARRY ->
                "Set 'format: delta' and, if publishing had begun, run: " + move(table, "current");
            case CHECKPOINT_CORRUPT -> afterLastRecord(table);
            case INVALID_REQUEST -> "Change 'from', or wait for the table to get there.";
            case TABLE_NOT_FOUND, STORAGE_DENIED, INVALID_CONFIGURATION ->
                "Publishing goes on by itself once that is mended; 'deltafeed check' tries it.";
            default -> "";
        };
    }

    /** A name stays one word in a shell, whatever it holds. */
    private static String quote(String name) {
        return name.matches("\\w[\\w.-]*") ? name : "'" + name.replace("'", "'\\''") + "'";
    }
}
