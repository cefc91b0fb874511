package io.deltafeed.broker;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;

import java.util.Map;

/** Sets of broker properties for {@link EmbeddedBroker}. */
public final class BrokerSettings {
    private static final String PLAIN_LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    private BrokerSettings() {}

    /** Clients log in with SASL/PLAIN as one of these users, and may do only what an ACL allows. */
    public static Map<String, String> secured(Map<String, String> passwordsByUser) {
        String users = passwordsByUser.entrySet().stream()
                .map(user -> "user_%s=\"%s\"".formatted(user.getKey(), user.getValue()))
                .collect(joining(" "));
        return Map.of(
                "listener.security.protocol.map", clientProtocol("SASL_PLAINTEXT"),
                "sasl.enabled.mechanisms", "PLAIN",
                "listener.name.client.plain.sasl.jaas.config", PLAIN_LOGIN + users + ";",
                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users", "User:ANONYMOUS");
    }

    /** The client properties that log in to a {@link #secured} broker. */
    public static Map<String, String> login(String user, String password) {
        return Map.of(
                "security.protocol", "SASL_PLAINTEXT",
                "sasl.mechanism", "PLAIN",
                "sasl.jaas.config", PLAIN_LOGIN + "username=\"%s\" password=\"%s\";".formatted(user, password));
    }

    static String clientProtocol(String protocol) {
        return "CLIENT:" + protocol + ",INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT";
    }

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
