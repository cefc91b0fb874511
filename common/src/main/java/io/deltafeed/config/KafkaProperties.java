package io.deltafeed.config;

import java.util.Map;
import java.util.TreeSet;

/** Kafka client properties. They print without their values, some of which are passwords. */
public record KafkaProperties(Map<String, String> values) {
    public KafkaProperties {
        values = Map.copyOf(values);
    }

    @Override
    public String toString() {
        return new TreeSet<>(values.keySet()).toString();
    }
}
