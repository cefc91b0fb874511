package io.deltafeed.config;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import java.util.List;
import java.util.stream.Collectors;

/** Finds a table as people name it: by its full name, or by the end of that where it is unique; whatever the case. */
public final class TableLookup {
    private static final int MAX_NAMES_SHOWN = 10;

    private TableLookup() {}

    /** All that the name may mean. */
    public static List<TableConfig> matching(List<TableConfig> tables, String name) {
        List<TableConfig> exact = tables.stream()
                .filter(table -> table.name().toString().equalsIgnoreCase(name))
                .toList();
        return !exact.isEmpty()
                ? exact
                : tables.stream().filter(table -> mayMean(name, table.name())).toList();
    }

    /**
     * The one that it means, or {@code INVALID_REQUEST}.
     *
     * @param kind what the message calls these tables, such as "published"
     */
    public static TableConfig only(List<TableConfig> tables, String name, String kind) {
        List<TableConfig> found = matching(tables, name);
        if (found.size() == 1) {
            return found.get(0);
        }
        String examples = (found.isEmpty() ? tables : found)
                .stream()
                        .map(table -> table.name().toString())
                        .limit(MAX_NAMES_SHOWN)
                        .collect(Collectors.joining(", "));
        throw ErrorCode.INVALID_REQUEST.error(
                (found.isEmpty() ? "No %s table is called %s" : "Several %s tables are called %s").formatted(kind, name)
                        + (tables.isEmpty() ? "." : ". Name one such as " + examples + "."));
    }

    /** Whether the name is that table's full name, or the end of that. */
    public static boolean mayMean(String name, TableName table) {
        return endsWith("." + table, "." + name);
    }

    private static boolean endsWith(String text, String ending) {
        return text.regionMatches(true, text.length() - ending.length(), ending, 0, ending.length());
    }
}
