package io.deltafeed.config;

import java.time.Duration;
import java.util.Optional;

/**
 * What all published tables have in common.
 *
 * @param name the prefix of topics, the group and transactional ids
 * @param port of health, metrics and the status page; 0 turns them off
 * @param replicationFactor of the topics that it creates; absent for the broker's default
 * @param listInterval the longest time for which a quiet table is polled by name alone, without a listing
 * @param maxBytesPerSecond of the lines and rows that one process sends
 */
public record PublisherConfig(
        String name,
        String host,
        int port,
        Duration pollInterval,
        int checkpointPartitions,
        Optional<Short> replicationFactor,
        Duration listInterval,
        Optional<Long> maxBytesPerSecond) {
    static final Duration DEFAULT_LIST_INTERVAL = Duration.ofMinutes(5);

    public String checkpointTopic() {
        return name + ".checkpoints";
    }
}
