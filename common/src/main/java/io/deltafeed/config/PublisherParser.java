package io.deltafeed.config;

import java.time.Duration;

/** Reads {@code publisher}. */
final class PublisherParser {
    private PublisherParser() {}

    static PublisherConfig parse(Setting setting) {
        Section publisher = setting.section(Keys.PUBLISHER);
        String name = publisher.get("name").text("deltafeed");
        if (!name.matches("[\\w.-]{1,100}")) {
            throw publisher
                    .get("name")
                    .error("starts topic names, so it must be at most 100 " + PublishParser.TOPIC_RULE);
        }
        return new PublisherConfig(
                name,
                ServerParser.host(publisher.get("host"), defaultHost()),
                publisher.get("port").integer(0, 65535, 8081),
                Duration.ofMillis(publisher.get("pollIntervalMs").integer(1, 3_600_000, 250)),
                publisher.get("checkpointPartitions").integer(1, PublishParser.MAX_PARTITIONS, 8),
                publisher.get("replicationFactor").optional(factor -> (short) factor.number(1, Short.MAX_VALUE)),
                Duration.ofSeconds(publisher.get("listIntervalSeconds").integer(0, 86_400, (int)
                        PublisherConfig.DEFAULT_LIST_INTERVAL.toSeconds())),
                publisher.get("maxBytesPerSecond").optional(limit -> limit.number(1, Long.MAX_VALUE)));
    }

    /** The port asks for no token, so it is on loopback. The image sets the variable, for any file that is mounted into it. */
    private static String defaultHost() {
        return System.getenv().getOrDefault("DELTAFEED_PUBLISHER_HOST", "127.0.0.1");
    }
}
