package io.deltafeed.publisher.kafka;

import io.deltafeed.core.ErrorCode;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The client properties on which "exactly once" rests. Any other value for one is refused by name. */
final class GuardedProperties {
    private static final Set<String> OURS = Set.of();

    /** With the values that agree with deltafeed's own. */
    private static final Map<String, Set<String>> ALLOWED = Map.ofEntries(
            Map.entry("acks", Set.of("all", "-1")),
            Map.entry("enable.idempotence", Set.of("true")),
            Map.entry("isolation.level", Set.of("read_committed")),
            Map.entry("enable.auto.commit", Set.of("false")),
            Map.entry("allow.auto.create.topics", Set.of("false")),
            Map.entry("group.protocol", Set.of("classic")),
            Map.entry("processing.guarantee", Set.of("exactly_once_v2")),
            Map.entry("partitioner.ignore.keys", Set.of("false")),
            Map.entry("transaction.two.phase.commit.enable", Set.of("false")),
            Map.entry("production.exception.handler", OURS),
            Map.entry("default.production.exception.handler", OURS),
            Map.entry("processing.exception.handler", OURS),
            Map.entry("transactional.id", OURS),
            Map.entry("application.id", OURS),
            Map.entry("group.id", OURS),
            Map.entry("group.instance.id", OURS),
            Map.entry("auto.offset.reset", OURS),
            Map.entry("partition.assignment.strategy", OURS),
            Map.entry("partitioner.class", OURS),
            Map.entry("key.serializer", OURS),
            Map.entry("value.serializer", OURS),
            Map.entry("key.deserializer", OURS),
            Map.entry("value.deserializer", OURS));

    private GuardedProperties() {}

    static void check(Map<String, String> properties) {
        if (properties.getOrDefault("bootstrap.servers", "").isBlank()) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "Publishing needs Kafka. Set 'bootstrap.servers: HOST:PORT' under 'kafka:'.");
        }
        new TreeMap<>(properties).forEach((key, value) -> {
            // Kafka Streams hands prefixed properties on to its clients.
            Set<String> allowed =
                    ALLOWED.get(key.replaceFirst("^(producer|admin|(main\\.|restore\\.|global\\.)?consumer)\\.", ""));
            if (allowed != null && !allowed.contains(value.strip().toLowerCase(Locale.ROOT))) {
                throw ErrorCode.INVALID_CONFIGURATION.error(
                        "The Kafka property " + key
                                + " is set by deltafeed, since publishing exactly once depends on it. Remove it from 'kafka:'.");
            }
        });
    }
}
