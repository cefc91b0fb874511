package io.deltafeed.setup;

import io.deltafeed.schema.RowIds;
import java.util.List;
import java.util.Optional;

/** Writes a found table's settings. */
record TableDraft(boolean published, List<String> wantedKeys) {
    private static final String USUAL_START = "from: earliest";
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
    String defaults(List<String> keys) {
        return SHARING + (keys.isEmpty() ? "" : keys(keys)) + publish(Optional.empty(), USUAL_START);
    }

    /** An entry with what the defaults get wrong for that table; empty if that is nothing. */
    String override(FoundTable table, List<String> defaultKeys) {
        List<String> keys = table.keys(wantedKeys);
        String start = start(table, keys);
        String settings =
                (keys.equals(defaultKeys.isEmpty() ? table.entry().primaryKey() : defaultKeys) ? "" : keys(keys))
                        + (!published || start.equals(USUAL_START) ? "" : "publish:\n" + start.indent(2));
        return settings.isEmpty() ? "" : entry(table, settings);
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
        if (keys.stream().anyMatch(RowIds::isNamed)) {
            return "from: snapshot\nfeed: files   # added and removed files, whose rows are paired by their ids";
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
