package io.deltafeed.publisher.kafka;

import io.deltafeed.config.RowsConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The settings with which each kind of topic is created. Managed clusters limit them, so they are few. */
public final class TopicSettings {
    /**
     * A new owner reads a whole partition, and the active segment is never compacted, so segments are small. This is
     * the least that Confluent Cloud allows.
     */
    private static final String SEGMENT_BYTES = String.valueOf(50 << 20);

    /** The settings of the topics that hold checkpoints, cursors and the status. */
    public static final Map<String, String> STATE = Map.of("cleanup.policy", "compact", "segment.bytes", SEGMENT_BYTES);

    /** A tick means nothing once it is a few seconds old: a new owner looks at every table by itself. */
    public static final Map<String, String> TICKS =
            Map.of("cleanup.policy", "delete", "retention.ms", "3600000", "segment.bytes", SEGMENT_BYTES);

    public static final Map<String, String> LINES = Map.of("cleanup.policy", "delete");

    /** Compaction would keep only each table's last record. */
    public static final Map<String, String> PROGRESS = Map.of("cleanup.policy", "delete");

    /** A pointer is wanted for as long as its row is missing. */
    public static final Map<String, String> REJECTS = Map.of("cleanup.policy", "delete", "retention.ms", "-1");

    /** These only save disk and time, so a topic does without one that its cluster refuses. */
    private static final List<String> TUNINGS = List.of("segment.bytes", "retention.ms");

    private TopicSettings() {}

    public static Map<String, String> of(RowsConfig rows) {
        return Map.of("cleanup.policy", rows.keys().isEmpty() ? "delete" : "compact");
    }

    /** The settings with each selection of their tunings: first with all of them, and last with none. */
    static List<Map<String, String>> choices(Map<String, String> settings) {
        List<Map<String, String>> choices = new ArrayList<>(List.of(settings));
        for (String tuning : TUNINGS) {
            if (settings.containsKey(tuning)) {
                choices.addAll(choices.stream()
                        .map(choice -> without(choice, List.of(tuning)))
                        .toList());
            }
        }
        return choices;
    }

    /** The settings on which correctness rests. */
    static Map<String, String> required(Map<String, String> settings) {
        return without(settings, TUNINGS);
    }

    private static Map<String, String> without(Map<String, String> settings, List<String> names) {
        Map<String, String> rest = new HashMap<>(settings);
        names.forEach(rest::remove);
        return rest;
    }
}
