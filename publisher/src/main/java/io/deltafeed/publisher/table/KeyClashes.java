package io.deltafeed.publisher.table;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the tables with keys that share a rows topic, although not all of them name their table in their keys. */
final class KeyClashes {
    private KeyClashes() {}

    /** Gives each such table, with one of the others in its topic. */
    static Map<TableName, TableName> among(List<TableConfig> tables) {
        Map<String, List<TableName>> tablesByTopic = new HashMap<>();
        Set<String> withBareKeys = new HashSet<>();
        for (TableConfig table : tables) {
            RowsConfig rows = table.publish().flatMap(PublishConfig::rows).orElse(null);
            if (rows != null && !rows.keys().isEmpty()) {
                tablesByTopic
                        .computeIfAbsent(rows.topic(), topic -> new ArrayList<>())
                        .add(table.name());
                if (!rows.form().tableInKey()) {
                    withBareKeys.add(rows.topic());
                }
            }
        }
        Map<TableName, TableName> clashes = new HashMap<>();
        tablesByTopic.forEach((topic, names) -> {
            if (names.size() > 1 && withBareKeys.contains(topic)) {
                names.forEach(name -> clashes.put(name, names.get(name.equals(names.get(0)) ? 1 : 0)));
            }
        });
        return clashes;
    }
}
