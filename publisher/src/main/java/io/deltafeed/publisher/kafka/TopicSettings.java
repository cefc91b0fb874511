package io.deltafeed.publisher.kafka;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.RowsConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The settings with which a topic is created. Managed clusters limit them, so deltafeed's own are few.
 *
 * @param required those on which correctness rests, and those that the user has asked for
 * @param tunings no promise rests on these, so a topic does without one that its cluster refuses
 */
public record TopicSettings(Map<String, String> required, Map<String, String> tunings) {
    private static final String CLEANUP = "cleanup.policy";

    /**
     * A new owner reads a whole partition, and the active segment is never compacted, so segments are small. This is
     * the least that Confluent Cloud allows.
     */
    private static final String SEGMENT_BYTES = String.valueOf(50 << 20);

    /** The settings of the topics that hold checkpoints, cursors and the status. */
    public static final TopicSettings STATE =
            new TopicSettings(Map.of(CLEANUP, "compact"), Map.of("segment.bytes", SEGMENT_BYTES));

    /** A tick means nothing once it is a few seconds old: a new owner looks at every table by itself. */
    public static final TopicSettings TICKS = new TopicSettings(
            Map.of(CLEANUP, "delete"), Map.of("retention.ms", "3600000", "segment.bytes", SEGMENT_BYTES));

    /** Compaction would keep only each table's last record. */
    public static final TopicSettings PROGRESS = new TopicSettings(Map.of(CLEANUP, "delete"), Map.of());

    /** A pointer is wanted for as long as its row is missing. */
    public static final TopicSettings REJECTS =
            new TopicSettings(Map.of(CLEANUP, "delete"), Map.of("retention.ms", "-1"));

    public TopicSettings {
        required = Map.copyOf(required);
        tunings = Map.copyOf(tunings);
    }

    public static TopicSettings ofLines(PublishConfig publish) {
        return cleanedBy("delete", publish.topicConfig());
    }

    public static TopicSettings of(RowsConfig rows) {
        return cleanedBy(rows.keys().isEmpty() ? "delete" : "compact", rows.topicConfig());
    }

    private static TopicSettings cleanedBy(String policy, Map<String, String> topicConfig) {
        return new TopicSettings(with(topicConfig, CLEANUP, policy), Map.of());
    }

    public Map<String, String> all() {
        return choices().get(0);
    }

    /** The settings with each selection of their tunings: first with all of them, and last with none. */
    List<Map<String, String>> choices() {
        List<Map<String, String>> choices = new ArrayList<>(List.of(required));
        new TreeMap<>(tunings)
                .descendingMap()
                .forEach((name, value) -> choices.addAll(
                        0,
                        choices.stream()
                                .map(choice -> with(choice, name, value))
                                .toList()));
        return choices;
    }

    private static Map<String, String> with(Map<String, String> settings, String name, String value) {
        Map<String, String> more = new HashMap<>(settings);
        more.put(name, value);
        return more;
    }
}
