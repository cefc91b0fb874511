package io.deltafeed.broker;

import static java.util.Map.entry;

import java.util.Map;

/** The broker properties that suit one node in a process that it shares. */
final class BrokerSettings {

    private BrokerSettings() {}

    static Map<String, String> smallAndQuick() {
        return Map.ofEntries(
                // One node holds the only copy of Kafka's own topics.
                entry("offsets.topic.num.partitions", "1"),
                entry("offsets.topic.replication.factor", "1"),
                entry("transaction.state.log.num.partitions", "1"),
                entry("transaction.state.log.replication.factor", "1"),
                entry("transaction.state.log.min.isr", "1"),
                entry("share.coordinator.state.topic.replication.factor", "1"),
                entry("share.coordinator.state.topic.min.isr", "1"),
                // Groups form, and notice a dead member or transaction, within moments.
                entry("group.initial.rebalance.delay.ms", "0"),
                entry("group.min.session.timeout.ms", "500"),
                entry("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000"),
                // With no other node there is no election to wait for.
                entry("controller.quorum.election.timeout.ms", "100"),
                entry("controller.quorum.append.linger.ms", "1"),
                // The broker takes requests only after a heartbeat has told it that it may.
                entry("broker.heartbeat.interval.ms", "200"),
                // The cleaner's default buffer alone is 128 MB.
                entry("log.cleaner.dedupe.buffer.size", String.valueOf(2 << 20)),
                entry("log.index.size.max.bytes", String.valueOf(1 << 20)),
                entry("num.network.threads", "2"),
                entry("num.io.threads", "4"),
                entry("background.threads", "2"));
    }
}
