package io.deltafeed.catalog;

import io.deltafeed.config.DiscoveryConfig;
import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.policy.Policy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What one look at a discovery's location has found.
 *
 * @param asked the settings under which it looked, which a reload may have replaced since
 * @param guardedColumns by a table's name, those of its columns for which a guard without a table has rules
 */
record Findings(DiscoveryConfig asked, Listing listing, Map<String, List<String>> guardedColumns) {
    private static final TableName READER = new TableName("deltafeed", "discover", "columns");

    Findings {
        guardedColumns = Map.copyOf(guardedColumns);
    }

    /** Whether it has looked for a table at that location, and nothing is there that could be one. */
    boolean lack(String name, String location) {
        return asked.wants(name)
                && DiscoveryConfig.locationIn(asked.location(), name).equalsIgnoreCase(location)
                && listing.tables().stream().noneMatch(table -> table.name().equals(name))
                && !listing.refused().containsKey(name)
                && !listing.unknown().containsKey(name);
    }

    /** Reads which of these columns each table has now. A table that cannot be read keeps its earlier answer. */
    static Map<String, List<String>> readColumns(
            Sources sources, Stream<TableEntry> tables, List<String> columns, Map<String, List<String>> earlier) {
        if (columns.isEmpty()) {
            return Map.of();
        }
        Map<String, Inquiry<List<String>>> asked = new HashMap<>();
        tables.forEach(table -> {
            DeltaTable log = sources.open(READER, table, List.of());
            asked.put(
                    table.name(),
                    new Inquiry<>(
                            log,
                            () -> Policy.namesIn(
                                    log.stateAt(log.latestVersion()).metadata().schema(), columns)));
        });
        Map<String, List<String>> present = new HashMap<>();
        asked.forEach((name, inquiry) ->
                present.put(name, inquiry.answerOr(failure -> earlier.getOrDefault(name, List.of()))));
        return present;
    }
}
