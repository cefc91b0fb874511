package io.deltafeed.config;

import io.deltafeed.config.PublishConfig.Urls;
import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.core.TableName;
import io.deltafeed.core.Timestamps;
import io.deltafeed.schema.ColumnNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads {@code publisher}, and each table's {@code publish}. */
final class PublishParser {
    private static final Pattern TOPIC = Pattern.compile("(?!\\.{1,2}$)[\\w.-]{1,249}");
    private static final String TOPIC_RULE = "ASCII letters, digits, dots, hyphens and underscores";
    private static final int MAX_PARTITIONS = 10_000;

    private final PublisherConfig publisher;
    private final boolean hasSigningKey;
    /** What each topic holds. Tables may share one, but kinds of record may not. */
    private final Map<String, String> topicContents = new HashMap<>();

    PublishParser(PublisherConfig publisher, boolean hasSigningKey) {
        this.publisher = publisher;
        this.hasSigningKey = hasSigningKey;
        topicContents.put(publisher.checkpointTopic(), "checkpoints");
    }

    static PublisherConfig publisher(Setting setting, String serverHost) {
        Section publisher =
                setting.section("name", "host", "port", "pollIntervalMs", "checkpointPartitions", "replicationFactor");
        String name = publisher.get("name").text("deltafeed");
        if (!name.matches("[\\w.-]{1,100}")) {
            throw publisher.get("name").error("starts topic names, so it must be at most 100 " + TOPIC_RULE);
        }
        return new PublisherConfig(
                name,
                ServerParser.host(publisher.get("host"), serverHost),
                publisher.get("port").integer(0, 65535, 8081),
                Duration.ofMillis(publisher.get("pollIntervalMs").integer(1, 3_600_000, 250)),
                publisher.get("checkpointPartitions").integer(1, MAX_PARTITIONS, 8),
                publisher.get("replicationFactor").optional(factor -> (short) factor.number(1, Short.MAX_VALUE)));
    }

    PublishConfig publish(Setting setting, TableName table, boolean isLocal, long startVersion) {
        Section publish = setting.switchedSection("topic", "partitions", "format", "feed", "from", "urls", "rows");
        Urls urls = publish.get("urls").choice(Urls.SIGNED);
        if (urls == Urls.SIGNED && isLocal && !hasSigningKey) {
            throw setting.error("signs URLs of a local table, which the query service can check only with the same"
                    + " key. Set 'signingKey' at the top, or 'urls: location' here");
        }
        String defaultTopic = publisher.name() + "." + table;
        Setting rows = publish.get("rows");
        return new PublishConfig(
                topic(publish.get("topic"), defaultTopic, "lines"),
                publish.get("partitions").integer(1, MAX_PARTITIONS, 1),
                publish.get("format").choice(LineFormat.DELTA),
                publish.get("feed").choice(Feed.CHANGES),
                from(publish.get("from"), startVersion),
                urls,
                rows.isOn() ? Optional.of(rows(rows, defaultTopic + ".rows")) : Optional.empty());
    }

    private static StartFrom from(Setting setting, long startVersion) {
        StartFrom from = StartFrom.parse(setting.text("earliest"))
                .orElseThrow(() -> setting.error(
                        "must be earliest, latest, snapshot, a version, or a time such as " + Timestamps.EXAMPLE));
        if (from instanceof StartFrom.Version given && given.version() < startVersion) {
            throw setting.error("is below the table's 'startVersion', " + startVersion);
        }
        return from;
    }

    private RowsConfig rows(Setting setting, String defaultTopic) {
        Section rows = setting.switchedSection("topic", "partitions", "keys", "columns", "format");
        List<String> keys = columnNames(rows.get("keys"));
        List<String> columns = columnNames(rows.get("columns"));
        for (String key : keys) {
            if (!columns.isEmpty()
                    && ColumnNames.meantBy(key, columns, Function.identity()).isEmpty()) {
                throw rows.get("columns").error("must include the key column " + key);
            }
        }
        return new RowsConfig(
                topic(rows.get("topic"), defaultTopic, "row events"),
                rows.get("partitions").integer(1, MAX_PARTITIONS, 1),
                keys,
                columns,
                rows.get("format").choice(RowsConfig.Format.JSON));
    }

    private static List<String> columnNames(Setting setting) {
        if (!setting.isList() && setting.text("").contains(",")) {
            throw setting.error("must be a list, such as [region, id]");
        }
        List<String> names = new ArrayList<>();
        for (Setting name : setting.list()) {
            if (!ColumnNames.meantBy(name.text(), names, Function.identity()).isEmpty()) {
                throw name.error("repeats an earlier one. Names are compared without case");
            }
            names.add(name.text());
        }
        return names;
    }

    private String topic(Setting setting, String fallback, String contents) {
        String topic = setting.text(fallback);
        if (!TOPIC.matcher(topic).matches()) {
            throw setting.error((setting.hasValue()
                            ? "is no Kafka topic name"
                            : "must be set, since " + topic + " is no Kafka topic name")
                    + ". Use at most 249 " + TOPIC_RULE);
        }
        String other = topicContents.putIfAbsent(topic, contents);
        if (other != null && !other.equals(contents)) {
            throw setting.error("would put " + contents + " into " + topic + ", which holds " + other);
        }
        return topic;
    }
}
