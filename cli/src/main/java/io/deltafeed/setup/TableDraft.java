package io.deltafeed.setup;

import io.deltafeed.schema.RowIds;
import java.util.List;
import java.util.Optional;

/**
 * Writes a found table's settings.
 *
 * @param expectsKeys whether the tables that are discovered later will have keys
 */
record TableDraft(boolean published, List<String> wantedKeys, boolean expectsKeys) {
    private static final String FROM_EARLIEST = "from: earliest\n";
    private static final String FROM_ROW_IDS = "from: snapshot   # older rows may have no ids\n";
    private static final String AUTO =
            "feed: auto   # the change feed while it is on, and the data files while it is off\n";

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
                        + publish(
                                TableNames.ownTopic(table.name()),
                                from(table, keys) + (suitsAuto(table, keys) ? AUTO : "")));
    }

    /** The settings of each discovered table. */
    String defaults() {
        String keys = "keys: " + YamlText.list(wantedKeys)
                + "   # a later table that lacks them stops, until an entry gives it other keys, or []\n";
        String feed = expectsKeys
                ? AUTO
                : "# feed: auto   # for later tables without a change feed; without keys, copied rows count as changes\n";
        return SHARING + (wantedKeys.isEmpty() ? "" : keys) + publish(Optional.empty(), defaultFrom() + feed);
    }

    /** An entry with what the defaults get wrong for that table; empty if that is nothing. */
    String override(FoundTable table) {
        List<String> keys = table.keys(wantedKeys);
        String ownKeys = keys.isEmpty() ? "keys: []   # it lacks a column of the default keys\n" : keys(keys);
        String from = from(table, keys);
        String ownStart = (from.equals(defaultFrom()) ? "" : from)
                + (suitsAuto(table, keys) == expectsKeys ? "" : expectsKeys ? "feed: changes\n" : AUTO);
        String settings = (keys.equals(wantedKeys.isEmpty() ? table.entry().primaryKey() : wantedKeys) ? "" : ownKeys)
                + (!published || ownStart.isEmpty() ? "" : "publish:\n" + ownStart.indent(2));
        return settings.isEmpty() ? "" : entry(table, settings);
    }

    private String defaultFrom() {
        return hasRowIds(wantedKeys) ? FROM_ROW_IDS : FROM_EARLIEST;
    }

    /** Without keys, data files do not show the true changes. So a table that has the change feed stops if it loses it. */
    private static boolean suitsAuto(FoundTable table, List<String> keys) {
        return !keys.isEmpty() || table.feed() == FoundTable.FeedReach.OFF;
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

    private static String from(FoundTable table, List<String> keys) {
        if (hasRowIds(keys)) {
            return FROM_ROW_IDS;
        }
        return switch (table.feed()) {
            case ALL -> FROM_EARLIEST;
            case RECENT -> "from: snapshot   # the change feed does not reach back to version 0\n";
            case OFF -> "from: snapshot   # the change feed is off\n";
        };
    }

    private String publish(Optional<String> topic, String start) {
        String lines = topic.map(name -> "topic: " + name + "\n").orElse("") + start;
        String rows = "rows: {" + topic.map(name -> "topic: " + name + ".rows").orElse("") + "}";
        return published ? "publish:\n" + (lines + rows + "   # one event for each changed row").indent(2) : "";
    }
}
