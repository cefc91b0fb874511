package io.deltafeed.setup;

import io.deltafeed.schema.RowIds;
import java.util.List;
import java.util.Optional;

/**
 * Writes a found table's settings.
 *
 * @param expectsKeys whether the tables that are discovered later will have keys
 * @param isOfShare whether the tables come from a share
 */
record TableDraft(boolean published, List<String> wantedKeys, boolean expectsKeys, boolean isOfShare) {
    private static final String FROM_EARLIEST = "from: earliest\n";
    private static final String FROM_ROW_IDS = "from: snapshot   # older rows may have no ids\n";
    private static final String AUTO =
            "feed: auto   # the change feed while it is on, and the data files while it is off\n";

    private static final String FROM_SHARE =
            "from: snapshot   # the provider may have vacuumed the files of old versions\n";
    private static final String BY_SNAPSHOTS =
            "recover: snapshot   # its history is not shared, so each commit sends all rows again\n";

    /** An entry with a location, and with all its settings. */
    String whole(FoundTable table) {
        List<String> keys = table.keys(wantedKeys);
        return entry(
                table,
                "location: " + YamlText.scalar(table.location()) + "\n" + sharing() + keys(keys)
                        + publish(
                                TableNames.ownTopic(table.name()),
                                from(table, keys) + (suitsAuto(table, keys) ? AUTO : "") + recovery(table, keys)));
    }

    /** The settings of each discovered table. */
    String defaults() {
        String keys = "keys: " + YamlText.list(wantedKeys)
                + "   # a later table that lacks them stops, until an entry gives it other keys, or []\n";
        String feed = expectsKeys
                ? AUTO
                : "# feed: auto   # for later tables without a change feed; without keys, copied rows count as changes\n";
        return sharing() + (wantedKeys.isEmpty() ? "" : keys) + publish(Optional.empty(), defaultFrom() + feed);
    }

    /** An entry with what the defaults get wrong for that table; empty if that is nothing. */
    String override(FoundTable table) {
        List<String> keys = table.keys(wantedKeys);
        String ownKeys = keys.isEmpty() ? "keys: []   # it lacks a column of the default keys\n" : keys(keys);
        String from = from(table, keys);
        String ownStart = (from.equals(defaultFrom()) ? "" : from)
                + (suitsAuto(table, keys) == expectsKeys ? "" : expectsKeys ? "feed: changes\n" : AUTO)
                + recovery(table, keys);
        String settings = (keys.equals(wantedKeys.isEmpty() ? table.entry().primaryKey() : wantedKeys) ? "" : ownKeys)
                + (!published || ownStart.isEmpty() ? "" : "publish:\n" + ownStart.indent(2));
        return settings.isEmpty() ? "" : entry(table, settings);
    }

    private String sharing() {
        return "historyShared: true   # its changes, and not only its latest snapshot\n"
                + (isOfShare
                        ? "accessModes: [rows]   # its rows as JSON; its files are the provider's to give out\n"
                        : "accessModes: [url, rows]   # its files for Delta Sharing clients, and its rows as JSON\n");
    }

    private static String recovery(FoundTable table, List<String> keys) {
        return table.feed() == FoundTable.FeedReach.NO_HISTORY && !keys.isEmpty() ? BY_SNAPSHOTS : "";
    }

    private String defaultFrom() {
        return isOfShare ? FROM_SHARE : hasRowIds(wantedKeys) ? FROM_ROW_IDS : FROM_EARLIEST;
    }

    /** Without keys, data files do not show the true changes. So a table that has the change feed stops if it loses it. */
    private static boolean suitsAuto(FoundTable table, List<String> keys) {
        return !keys.isEmpty()
                || table.feed() == FoundTable.FeedReach.OFF
                || table.feed() == FoundTable.FeedReach.NO_HISTORY;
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

    private String from(FoundTable table, List<String> keys) {
        if (hasRowIds(keys) && !isOfShare) {
            return FROM_ROW_IDS;
        }
        return switch (table.feed()) {
            case ALL -> FROM_EARLIEST;
            case RECENT -> "from: snapshot   # the change feed does not reach back to version 0\n";
            case OFF -> isOfShare ? FROM_SHARE : "from: snapshot   # the change feed is off\n";
            case NOW, NO_HISTORY -> FROM_SHARE;
        };
    }

    private String publish(Optional<String> topic, String start) {
        String lines = topic.map(name -> "topic: " + name + "\n").orElse("") + start;
        String rows = "rows: {" + topic.map(name -> "topic: " + name + ".rows").orElse("") + "}";
        return published ? "publish:\n" + (lines + rows + "   # one event for each changed row").indent(2) : "";
    }
}
