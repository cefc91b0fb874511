package io.deltafeed.setup;

import io.deltafeed.schema.RowIds;
import java.util.List;
import java.util.Optional;

/** Writes a found table's settings. */
record TableDraft(boolean published, List<String> wantedKeys) {
    private static final String USUAL_START = "from: earliest";
    private static final String BY_ROW_IDS =
            "from: snapshot\nfeed: files   # added and removed files, whose rows are paired by their ids";
    private static final String SHARING = """
            historyShared: true   # its changes, and not only its latest snapshot
            accessModes: [url, rows]   # its files for Delta Sharing clients, and its rows as JSON
            """;

    /** An entry with a location, and with all its settings. */
    String whole(FoundTable table) {
        List<String> keys = table.keys(wantedKeys);
        return entry(
                table,
                "location: " + YamlText.scalar(table.location()) + "\n" + SHARING + keys(keys)
                        + publish(TableNames.ownTopic(table.name()), start(table, keys)));
    }

    /** The settings of each discovered table. */
    String defaults() {
        String keys = "keys: " + YamlText.list(wantedKeys)
                + "   # a later table that lacks them stops, until an entry gives it other keys, or []\n";
        return SHARING + (wantedKeys.isEmpty() ? "" : keys) + publish(Optional.empty(), defaultStart());
    }

    /** An entry with what the defaults get wrong for that table; empty if that is nothing. */
    String override(FoundTable table) {
        List<String> keys = table.keys(wantedKeys);
        String ownKeys = keys.isEmpty() ? "keys: []   # it lacks a column of the default keys\n" : keys(keys);
        String start = start(table, keys);
        String ownStart =
                hasRowIds(wantedKeys) && table.feed() != FoundTable.FeedReach.OFF ? start + "\nfeed: changes" : start;
        String settings = (keys.equals(wantedKeys.isEmpty() ? table.entry().primaryKey() : wantedKeys) ? "" : ownKeys)
                + (!published || start.equals(defaultStart()) ? "" : "publish:\n" + ownStart.indent(2));
        return settings.isEmpty() ? "" : entry(table, settings);
    }

    private String defaultStart() {
        return hasRowIds(wantedKeys) ? BY_ROW_IDS : USUAL_START;
    }

    private static boolean hasRowIds(List<String> keys) {
        return keys.stream().anyMatch(RowIds::isNamed);
    }

    private static String entry(FoundTable table, String settings) {
        return "- name: " + YamlText.scalar(table.name().table()) + "\n" + settings.indent(2);
    }

    private String keys(List<String> keys) {
        if (!keys.isEmpty()) {
            return "keys: " + YamlText.list(keys) + "   # the columns that identify a row\n";
        }
        return published ? "# keys: [id]   # with keys, an update is one event, and the topic mirrors the table\n" : "";
    }

    private static String start(FoundTable table, List<String> keys) {
        if (hasRowIds(keys)) {
            return BY_ROW_IDS;
        }
        return switch (table.feed()) {
            case ALL -> USUAL_START;
            case RECENT -> "from: snapshot   # the change feed does not reach back to version 0";
            case OFF -> "from: snapshot\nfeed: files   # added and removed files, since the change feed is off";
        };
    }

    private String publish(Optional<String> topic, String start) {
        String lines = topic.map(name -> "topic: " + name + "\n").orElse("") + start;
        String rows = "rows: {" + topic.map(name -> "topic: " + name + ".rows").orElse("") + "}";
        return published ? "publish:\n" + (lines + "\n" + rows + "   # one event for each changed row").indent(2) : "";
    }
}
