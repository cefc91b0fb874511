package io.deltafeed.console;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.deltafeed.rows.encode.Frame;
import io.deltafeed.schema.Field;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A row event on one line for a person: its table, its version and what changed. No line can steer a terminal. */
public final class ReadableEvents {
    private static final Map<String, String> OPERATIONS =
            Map.of("c", "insert", "u", "update", "d", "delete", "r", "snapshot");
    private static final Pattern PLAIN_STRING = Pattern.compile("(?!null$)[^\\s\"]+");
    private static final Set<String> FLAT_COLUMNS =
            Frame.FLAT_COLUMNS.stream().map(Field::name).collect(Collectors.toSet());

    private ReadableEvents() {}

    static boolean isEvent(JsonNode value) {
        return OPERATIONS.containsKey(value.path("op").asString("")) && value.has("source");
    }

    public static boolean isFlat(JsonNode value) {
        return value.has("_change_type") && value.has("_commit_version");
    }

    /** An update shows its key, and then only what changed. */
    public static String event(JsonNode key, JsonNode event, UnaryOperator<String> emphasis) {
        JsonNode before = event.path("before");
        JsonNode after = event.path("after");
        Stream<String> values = before.isObject() && after.isObject()
                ? Stream.concat(
                        pairs(key),
                        after.propertyStream()
                                .filter(column -> differs(before, column))
                                .map(column -> change(before, column, emphasis)))
                : pairs(after.isObject() ? after : before);
        return line(event, requireNonNull(OPERATIONS.get(event.path("op").asString())), values);
    }

    /** An update of a row without a key, which only its other columns can identify. */
    public static String wholeUpdate(JsonNode before, JsonNode eventOfNewRow, UnaryOperator<String> emphasis) {
        return line(
                eventOfNewRow,
                "update",
                eventOfNewRow
                        .path("after")
                        .propertyStream()
                        .map(column -> differs(before, column) ? change(before, column, emphasis) : pair(column)));
    }

    /** The old or the new row of an update, alone. */
    public static String halfUpdate(JsonNode event) {
        String side = event.path("after").isObject() ? "after" : "before";
        return line(event, side, pairs(event.path(side)));
    }

    public static String flat(String table, JsonNode event) {
        return line(
                table,
                event.path("_commit_version").toString(),
                "row  " + event.path("_change_type").asString(""),
                event.propertyStream()
                        .filter(column -> !FLAT_COLUMNS.contains(column.getKey()))
                        .map(ReadableEvents::pair)
                        .collect(joining(" ")));
    }

    /** The layout that lines and events share. The details must be printable already. */
    static String line(String table, String version, String kind, String details) {
        return Printable.line(String.format(Locale.ROOT, "%s  v%-4s %-14s ", table, version, kind)) + details;
    }

    static String pair(Map.Entry<String, JsonNode> column) {
        return Printable.line(column.getKey() + "=" + text(column.getValue()));
    }

    private static String line(JsonNode event, String kind, Stream<String> values) {
        JsonNode source = event.path("source");
        return line(
                source.path("table").asString(""),
                source.path("version").toString(),
                "row  " + kind,
                values.collect(joining(" ")));
    }

    private static Stream<String> pairs(JsonNode row) {
        return row.propertyStream().map(ReadableEvents::pair);
    }

    private static boolean differs(JsonNode before, Map.Entry<String, JsonNode> column) {
        return !column.getValue().equals(before.path(column.getKey()));
    }

    private static String change(JsonNode before, Map.Entry<String, JsonNode> column, UnaryOperator<String> emphasis) {
        return emphasis.apply(Printable.line(
                column.getKey() + ": " + text(before.path(column.getKey())) + " -> " + text(column.getValue())));
    }

    /** In quotes only where a string would otherwise run into its neighbours, or pass for null. */
    private static String text(JsonNode value) {
        return value.stringValueOpt().filter(PLAIN_STRING.asMatchPredicate()).orElseGet(value::toString);
    }
}
