package io.deltafeed.publisher.kafka;

import io.deltafeed.config.RowsConfig;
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

    private TopicSettings() {}

    public static Map<String, String> of(RowsConfig rows) {
        return rows.keys().isEmpty() ? Map.of() : Map.of("cleanup.policy", "compact");
    }
}
