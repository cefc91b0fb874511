package io.deltafeed.config;

import io.deltafeed.core.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What the file does with each topic. Tables may share a topic, but kinds of record may not. Found tables come and go, and
 * on other threads, so they are compared with the file's tables and leave no trace here.
 */
final class TopicUses {
    private final Pattern ownTopics;
    private final Map<String, String> contents = new HashMap<>();
    private final Map<String, Creation> creations = new HashMap<>();

    private record Creation(TableName table, Map<String, String> settings) {}

    TopicUses(PublisherConfig publisher) {
        this.ownTopics =
                Pattern.compile(Pattern.quote(publisher.name()) + "\\.(status|rows\\d+-(ticks|cursors-changelog))");
        contents.put(publisher.checkpointTopic(), "checkpoints");
    }

    void claim(Setting setting, String topic, String kind, PublishParser.Table table) {
        String other = ownTopics.matcher(topic).matches()
                ? "the publisher's own records"
                : earlier(contents, topic, kind, table);
        if (!other.equals(kind)) {
            throw setting.error("would put " + kind + " into " + topic + ", which holds " + other);
        }
    }

    /** Whichever table starts first creates a shared topic, so the others' settings would be lost if they differed. */
    void agreeOn(Setting topicConfig, String topic, Map<String, String> settings, PublishParser.Table table) {
        Creation other = earlier(creations, topic, new Creation(table.name(), settings), table);
        if (!other.settings().equals(settings)) {
            throw topicConfig.error("must be the same as that of " + other.table()
                    + ", since either table may be the one that creates their topic, " + topic);
        }
    }

    private static <T> T earlier(Map<String, T> uses, String topic, T use, PublishParser.Table table) {
        return table.stage().isOfTheFile() ? uses.computeIfAbsent(topic, first -> use) : uses.getOrDefault(topic, use);
    }
}
