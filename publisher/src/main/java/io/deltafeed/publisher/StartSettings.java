package io.deltafeed.publisher;

import io.deltafeed.config.Config;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.publisher.table.PublishedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The settings that a publisher keeps from its start to its end, whatever its file says meanwhile. */
final class StartSettings {
    private static final Map<String, Function<Config, Object>> KEPT = Map.of(
            "kafka", Config::kafka,
            "publisher.name", config -> config.publisher().name(),
            "publisher.host", config -> config.publisher().host(),
            "publisher.port", config -> config.publisher().port(),
            "publisher.checkpointPartitions", config -> config.publisher().checkpointPartitions(),
            "publisher.replicationFactor", config -> config.publisher().replicationFactor());

    private final Config started;

    StartSettings(Config started) {
        this.started = started;
    }

    /** The names of the kept settings that differ in that configuration. */
    List<String> changedIn(Config changed) {
        return KEPT.entrySet().stream()
                .filter(setting -> !setting.getValue()
                        .apply(changed)
                        .equals(setting.getValue().apply(started)))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    /**
     * Gives a table of a changed configuration the default topics of the name that the publisher started with.
     *
     * @param running the table as it has been published so far
     */
    TableConfig applyTo(TableConfig table, Config changed, @Nullable PublishedTable running) {
        if (changed.publisher().name().equals(started.publisher().name())) {
            return table;
        }
        Renaming renaming = new Renaming(
                changed.publisher().name() + "." + table.name(),
                started.publisher().name() + "." + table.name());
        Optional<PublishConfig> before = Optional.ofNullable(running).map(PublishedTable::publish);
        PublishConfig publish = table.publish().orElseThrow();
        String topic = renaming.undo(publish.topic(), "", before.map(PublishConfig::topic));
        Optional<RowsConfig> rows = publish.rows()
                .map(given -> given.withTopic(renaming.undo(
                        given.topic(),
                        ".rows",
                        before.flatMap(PublishConfig::rows).map(RowsConfig::topic))));
        return withTopics(table, topic, rows);
    }

    /** One table's default topic under the file's name, and under the running name. */
    private record Renaming(String ofFile, String ofStart) {
        /** A topic that is in use has been spelled out in the file, even if it looks like the new default. */
        String undo(String topic, String suffix, Optional<String> inUse) {
            return topic.equals(ofFile + suffix) && !inUse.equals(Optional.of(topic)) ? ofStart + suffix : topic;
        }
    }

    private static TableConfig withTopics(TableConfig table, String topic, Optional<RowsConfig> rows) {
        return new TableConfig(
                table.name(),
                table.id(),
                table.location(),
                table.auxiliaryLocations(),
                table.historyShared(),
                table.startVersion(),
                table.accessModes(),
                table.publish().map(publish -> publish.withTopics(topic, rows)),
                table.served(),
                table.keys(),
                table.policy());
    }
}
