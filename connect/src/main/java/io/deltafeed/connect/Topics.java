package io.deltafeed.connect;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.rows.RowOptions;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Where each table's events go, and under which source partition Connect stores its offset.
 *
 * @param common the topic of every table that has none of its own; empty if their names follow a prefix
 * @param own by the name of a table
 * @param areMany whether the tables are discovered
 */
record Topics(Optional<String> common, String prefix, Map<String, String> own, boolean areMany, String heartbeats) {
    Topics {
        prefix = prefix.matches(".*[^._-]") ? prefix + "." : prefix;
        Map<String, String> whateverTheCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        whateverTheCase.putAll(own);
        own = Collections.unmodifiableMap(whateverTheCase);
    }

    String of(String table) {
        return own.getOrDefault(table, common.orElse(prefix + table));
    }

    /**
     * A single table's partition is named for its topic, so that the offset stays when {@code location} is changed, and
     * shows that another table has taken its place. Connect tells partitions apart by their text, so each has one field.
     */
    Map<String, String> partitionOf(String table) {
        return areMany ? Map.of("table", table) : Map.of("topic", of(table));
    }

    /** Fails if Kafka would refuse the table's topic, or if its rows could replace those of another table. */
    void requireUsable(RowOptions options) {
        String table = options.table().table();
        String topic = of(table);
        String remedy = areMany ? "Set tables." + table + ".topic" : "Set topic";
        if (!PublishConfig.isTopicName(topic) || topic.equals(heartbeats)) {
            throw ErrorCode.TOPIC_UNUSABLE.error("The topic " + topic + " cannot hold its events. " + remedy + ".");
        } else if (!options.keys().isEmpty() && !options.form().tableInKey() && isShared(table)) {
            throw ErrorCode.TOPIC_UNUSABLE.error("Other tables may use its topic " + topic
                    + " too, and where their keys are equal, one table's rows would replace the other's. " + remedy
                    + " or topic.prefix, or set tableInKey=true.");
        }
    }

    /** Whether other tables may use its topic. It goes by the properties alone, so that it holds for tables that come later. */
    boolean isShared(String table) {
        String topic = of(table);
        return (areMany && common.filter(topic::equals).isPresent())
                || own.entrySet().stream()
                        .anyMatch(other -> !other.getKey().equalsIgnoreCase(table)
                                && other.getValue().equals(topic));
    }
}
