package io.deltafeed.publisher.rows;

import io.deltafeed.config.Config;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.TableConfig;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A topic that takes the keyed row events of several tables. A key does not name its table, so their keys can clash. */
public record SharedKeyedTopic(String topic, List<String> tables) {
    public SharedKeyedTopic {
        tables = List.copyOf(tables);
    }

    public static List<SharedKeyedTopic> allOf(Config config) {
        Map<String, List<String>> tablesByTopic = new LinkedHashMap<>();
        for (TableConfig table : config.tables()) {
            table.publish()
                    .flatMap(PublishConfig::rows)
                    .filter(rows -> !rows.keys().isEmpty())
                    .ifPresent(rows -> tablesByTopic
                            .computeIfAbsent(rows.topic(), topic -> new ArrayList<>())
                            .add(table.name().toString()));
        }
        return tablesByTopic.entrySet().stream()
                .filter(shared -> shared.getValue().size() > 1)
                .map(shared -> new SharedKeyedTopic(shared.getKey(), shared.getValue()))
                .toList();
    }

    public String warning() {
        return "The keyed rows of " + String.join(", ", tables) + " share the topic " + topic
                + ". Compaction keeps one record for each key, so where the tables' keys are equal they remove each"
                + " other's rows. Give each table its own rows.topic.";
    }
}
