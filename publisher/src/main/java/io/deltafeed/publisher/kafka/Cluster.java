package io.deltafeed.publisher.kafka;

import io.deltafeed.config.Config;
import io.deltafeed.config.PublisherConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.status.Remedy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.jspecify.annotations.Nullable;

/** The Kafka cluster of one publisher name. Making one reaches no broker. Thread-safe. */
public final class Cluster implements AutoCloseable {

    private final PublisherConfig config;
    private final KafkaClients clients;
    private final Admin admin;
    private final TopicCreator creator;
    private final Topics topics;
    private final TopicReader reader;
    private final KeyScans scans;
    private final KafkaLink link = new KafkaLink(System::nanoTime);

    public Cluster(Config config) {
        this.config = config.publisher();
        this.clients = new KafkaClients(ServiceDefaults.under(config.kafka()));
        this.admin = clients.admin();
        this.creator = new TopicCreator(admin, clients, this.config.replicationFactor());
        this.topics = new Topics(admin, clients, creator);
        this.reader = new TopicReader(clients, topics);
        this.scans = new KeyScans(reader);
    }

    /** The publisher's name. It names the consumer group, and starts the names of topics and transactional ids. */
    public String name() {
        return config.name();
    }

    public KafkaClients clients() {
        return clients;
    }

    public Topics topics() {
        return topics;
    }

    public KafkaLink link() {
        return link;
    }

    public TopicCreator creator() {
        return creator;
    }

    public TopicReader reader() {
        return reader;
    }

    /** Creates the checkpoint topic if it is absent, and refuses a topic whose retention would delete checkpoints. */
    public TopicInfo ensureCheckpointTopic() {
        TopicInfo topic = topics.ensure(config.checkpointTopic(), config.checkpointPartitions(), TopicSettings.STATE);
        if (topic.expiresRecords()) {
            throw ErrorCode.TOPIC_UNUSABLE.error("Retention would delete the checkpoints in " + topic.name() + ". Run: "
                    + Remedy.alterTopic(topic.name(), "cleanup.policy=compact"));
        }
        return topic;
    }

    public Optional<TopicInfo> findCheckpointTopic() {
        return topics.describe(config.checkpointTopic());
    }

    /** The ids that the running publishers have in the consumer group. */
    public Set<String> memberIds() {
        try {
            return admin.describeClassicGroups(List.of(name())).all().get().values().stream()
                    .flatMap(group -> group.members().stream())
                    .map(MemberDescription::consumerId)
                    .collect(Collectors.toSet());
        } catch (ExecutionException | InterruptedException e) {
            if (e.getCause() instanceof GroupIdNotFoundException) {
                return Set.of();
            }
            throw clients.explain(e, "describe the group " + name());
        }
    }

    /** Whether a topic has records of a table, at a moment of {@link System#nanoTime} or since. */
    public boolean holds(
            TopicInfo topic,
            Function<ConsumerRecord<String, byte[]>, @Nullable String> tableOf,
            String table,
            long asOfNanos) {
        return scans.ask(topic, tableOf, asOfNanos, tables -> tables.contains(table));
    }

    /** As {@link #holds}, but it names any other table that has records in the topic. */
    public Optional<String> anotherTableIn(
            TopicInfo topic,
            Function<ConsumerRecord<String, byte[]>, @Nullable String> tableOf,
            String table,
            long asOfNanos) {
        return scans.ask(
                topic,
                tableOf,
                asOfNanos,
                tables -> tables.stream().filter(other -> !other.equals(table)).findAny());
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
