package io.deltafeed.publisher.kafka;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.runtime.SharedCall;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.utils.Utils;

/** Describes topics, and creates those that are absent. One that exists is used as it is. Thread-safe. */
public final class Topics {
    /** Thousands of tables may start in one topic, and an answer of this age is as good as a new one for them. */
    private static final Duration FRESH = Duration.ofSeconds(1);

    private final Admin admin;
    private final KafkaClients clients;
    private final TopicCreator creator;
    private final Refusals refusals = new Refusals(System::nanoTime);
    /** A topic is looked at before every advance, and a busy table advances many times a second. */
    private final Cache<String, TopicInfo> recent =
            Caffeine.newBuilder().expireAfterWrite(Duration.ofSeconds(5)).build();

    private final Cache<String, Boolean> recentlyWritable =
            Caffeine.newBuilder().expireAfterWrite(Duration.ofSeconds(5)).build();

    /** The tables of one topic share their questions about it. */
    private final LoadingCache<String, SharedCall<Optional<TopicInfo>>> descriptions =
            Caffeine.newBuilder().weakValues().build(name -> new SharedCall<>(() -> describe(name)));

    Topics(Admin admin, KafkaClients clients, TopicCreator creator) {
        this.admin = admin;
        this.clients = clients;
        this.creator = creator;
    }

    /** The replication factor of the topics that are created. It is empty for the broker's default. */
    public Optional<Short> replicationFactor() {
        return creator.replicationFactor();
    }

    /** Asks the broker's authorizer, for writers that must not find out by trying. */
    public void requireWritable(String name) {
        if (recentlyWritable.getIfPresent(name) != null) {
            return;
        }
        try {
            Set<AclOperation> allowed = admin.describeTopics(
                            List.of(name), new DescribeTopicsOptions().includeAuthorizedOperations(true))
                    .allTopicNames()
                    .get()
                    .values()
                    .iterator()
                    .next()
                    .authorizedOperations();
            if (allowed != null && !allowed.contains(AclOperation.WRITE)) {
                throw new TopicAuthorizationException(Set.of(name));
            }
            recentlyWritable.put(name, true);
        } catch (ExecutionException | InterruptedException | TopicAuthorizationException e) {
            throw clients.explain(e, "write to the topic " + name);
        }
    }

    /** The partition that Kafka's own producers choose for a key. */
    public static int partitionOf(String key, int partitions) {
        return partitionOf(key.getBytes(StandardCharsets.UTF_8), partitions);
    }

    public static int partitionOf(byte[] key, int partitions) {
        return Utils.toPositive(Utils.murmur2(key)) % partitions;
    }

    public static List<TopicPartition> partitionsOf(TopicInfo topic) {
        return IntStream.range(0, topic.partitions())
                .mapToObj(partition -> new TopicPartition(topic.name(), partition))
                .toList();
    }

    /**
     * Describes a topic for a writer, from a cache that may be a few seconds old. It throws the fault of a topic that
     * keeps refusing transactions.
     */
    public Optional<TopicInfo> find(String name) {
        return Optional.ofNullable(recent.getIfPresent(name))
                .or(() -> descriptions.get(name).get())
                .map(refusals::admit);
    }

    public Refusals refusals() {
        return refusals;
    }

    /** Takes note of a failure that has interrupted other tables. What changed one topic may have changed many. */
    public void learnFrom(FailedTransaction failure) {
        failure.culprits().forEach(refusals::add);
        recent.invalidateAll();
        recentlyWritable.invalidateAll();
    }

    /**
     * Asks the cluster which of these topics are no longer there as they were described. The result waits for the
     * answer, and gives each one's fault by its name.
     */
    Supplier<Map<String, DeltafeedException>> askForFaults(Collection<TopicInfo> topics) {
        List<TopicInfo> asked = List.copyOf(topics);
        Map<String, KafkaFuture<TopicDescription>> answers = asked.isEmpty()
                ? Map.of()
                : admin.describeTopics(asked.stream().map(TopicInfo::name).toList())
                        .topicNameValues();
        return () -> faultsOf(asked, answers);
    }

    private Map<String, DeltafeedException> faultsOf(
            List<TopicInfo> asked, Map<String, KafkaFuture<TopicDescription>> answers) {
        Map<String, DeltafeedException> faults = new HashMap<>();
        for (TopicInfo topic : asked) {
            try {
                if (!topic.mayHaveId(requireNonNull(answers.get(topic.name()))
                        .get()
                        .topicId()
                        .toString())) {
                    faults.put(topic.name(), deleted(topic));
                }
            } catch (ExecutionException | InterruptedException e) {
                if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                    faults.put(topic.name(), deleted(topic));
                } else if (e.getCause() instanceof TopicAuthorizationException) {
                    faults.put(topic.name(), explain(e, "write to", topic.name()));
                } else {
                    throw explain(e, "describe", topic.name());
                }
            }
        }
        return faults;
    }

    /** Asks the cluster about a topic. */
    public Optional<TopicInfo> describe(String name) {
        recent.invalidate(name);
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
        KafkaFuture<Map<String, TopicDescription>> topics =
                admin.describeTopics(List.of(name)).allTopicNames();
        KafkaFuture<Map<ConfigResource, Config>> configs =
                admin.describeConfigs(List.of(resource)).all();
        try {
            TopicDescription description = topics.get().values().iterator().next();
            Config config = configs.get().values().iterator().next();
            TopicInfo topic = new TopicInfo(
                    name,
                    description.topicId().toString(),
                    description.partitions().size(),
                    setting(config, "cleanup.policy")
                            .map(policy -> List.of(policy.split("\\s*,\\s*", -1)))
                            .orElse(List.of()),
                    recordLimitOf(config));
            recent.put(name, topic);
            return Optional.of(topic);
        } catch (ExecutionException | InterruptedException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return Optional.empty();
            }
            throw explain(e, "describe", name);
        }
    }

    /** The partitions and settings apply only if it has to be created. */
    public TopicInfo ensure(String name, int partitions, TopicSettings settings) {
        boolean isFresh = recent.policy()
                .expireAfterWrite()
                .orElseThrow()
                .ageOf(name)
                .filter(age -> age.compareTo(FRESH) < 0)
                .isPresent();
        return Optional.ofNullable(isFresh ? recent.getIfPresent(name) : null)
                .or(() -> descriptions.get(name).get())
                .orElseGet(() -> creator.create(name, partitions, settings, () -> describe(name)));
    }

    /** Under {@code READ_COMMITTED} the end is the start of the first open transaction. */
    public Map<TopicPartition, Long> offsets(
            Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> asked =
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> which));
        try {
            return admin.listOffsets(asked, new ListOffsetsOptions(isolation)).all().get().entrySet().stream()
                    .collect(Collectors.toMap(
                            Map.Entry::getKey, entry -> entry.getValue().offset()));
        } catch (ExecutionException | InterruptedException e) {
            throw clients.explain(e, "look up the offsets of " + partitions);
        }
    }

    private RecordLimit recordLimitOf(Config config) {
        Set<String> codecs = new HashSet<>(clients.codecs());
        setting(config, "compression.type")
                .filter(codec -> !codec.equals("producer"))
                .ifPresent(codec -> codecs.add(codec.equals("uncompressed") ? "none" : codec));
        return new RecordLimit(
                setting(config, "max.message.bytes").map(Integer::valueOf).orElse(Integer.MAX_VALUE),
                clients.maxRequestBytes(),
                Set.copyOf(codecs));
    }

    /** A broker may leave a setting out, or give it no value. */
    private static Optional<String> setting(Config config, String name) {
        return Optional.ofNullable(config.get(name)).map(ConfigEntry::value).filter(value -> !value.isBlank());
    }

    /** The admin client does not say which topic it was denied. */
    private DeltafeedException explain(Exception failure, String verb, String topic) {
        boolean denied = failure.getCause() instanceof TopicAuthorizationException;
        return clients.explain(
                denied ? new TopicAuthorizationException(Set.of(topic)) : failure, verb + " the topic " + topic);
    }

    private static DeltafeedException deleted(TopicInfo topic) {
        return ErrorCode.KAFKA_UNAVAILABLE.error(
                "A transaction was given up, because the topic " + topic.name() + " has been deleted.");
    }
}
