package io.deltafeed.config;

import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.log.Start;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * How one table goes to Kafka.
 *
 * @param partitions of the topic, if it has to be created
 * @param topicConfig Kafka's settings for the topic, if it has to be created
 * @param lines false if no lines are written, and only the checkpoint advances
 * @param paused whether its lines and rows stay where they are
 */
public record PublishConfig(
        String topic,
        int partitions,
        Map<String, String> topicConfig,
        LineFormat format,
        Feed feed,
        Start from,
        Urls urls,
        Optional<RowsConfig> rows,
        boolean lines,
        Recover recover,
        boolean paused) {
    private static final Pattern TOPIC = Pattern.compile("(?!\\.{1,2}$)[\\w.-]{1,249}");

    public PublishConfig {
        topicConfig = Map.copyOf(topicConfig);
    }

    /** Whether Kafka allows a topic of that name. */
    public static boolean isTopicName(String name) {
        return TOPIC.matcher(name).matches();
    }

    public PublishConfig withTopics(String ofLines, Optional<RowsConfig> changedRows) {
        return new PublishConfig(
                ofLines, partitions, topicConfig, format, feed, from, urls, changedRows, lines, recover, paused);
    }

    PublishConfig withoutLines() {
        return new PublishConfig(
                topic, partitions, topicConfig, format, feed, from, urls, rows, false, recover, paused);
    }

    /** What a table does when its changes can no longer be read. */
    public enum Recover {
        STOP,
        /** It goes on from a snapshot. */
        SNAPSHOT
    }

    public enum Urls {
        SIGNED,
        /** Plain storage URIs, which never expire. */
        LOCATION
    }
}
