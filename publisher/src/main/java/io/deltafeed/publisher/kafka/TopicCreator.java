package io.deltafeed.publisher.kafka;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates topics with as many of their tunings as the cluster takes. It finds those by trying, because each service words
 * its refusals differently. Thread-safe.
 */
public final class TopicCreator {
    private static final Logger LOG = LoggerFactory.getLogger(TopicCreator.class);
    private static final int LOOKS_AFTER_CREATING = 200;
    private static final long LOOK_INTERVAL_MILLIS = 25;

    /** The errors with which clusters refuse a setting. */
    private static final Set<Errors> REFUSED_SETTING =
            Set.of(Errors.POLICY_VIOLATION, Errors.INVALID_CONFIG, Errors.INVALID_REQUEST);

    /** The errors with which clusters refuse a topic whatever its settings are. */
    private static final Set<Errors> REFUSED_TOPIC =
            Set.of(Errors.INVALID_REPLICATION_FACTOR, Errors.INVALID_PARTITIONS, Errors.UNSUPPORTED_VERSION);

    private final Admin admin;
    private final KafkaClients clients;
    private final Optional<Short> replicationFactor;

    TopicCreator(Admin admin, KafkaClients clients, Optional<Short> replicationFactor) {
        this.admin = admin;
        this.clients = clients;
        this.replicationFactor = replicationFactor;
    }

    Optional<Short> replicationFactor() {
        return replicationFactor;
    }

    /** Asks whether the cluster would create the topic, and gives the names of the tunings that the topic would lack. */
    public List<String> validate(String name, int partitions, TopicSettings settings) {
        return request(name, partitions, settings, new CreateTopicsOptions().validateOnly(true));
    }

    /** Returns once {@code look} finds the topic, which another process may have created first. */
    TopicInfo create(String name, int partitions, TopicSettings settings, Supplier<Optional<TopicInfo>> look) {
        List<String> refused = request(name, partitions, settings, new CreateTopicsOptions());
        if (!refused.isEmpty()) {
            LOG.info("The topic {} does without {}, which the cluster refuses", name, String.join(" and ", refused));
        }
        try {
            // The broker that is asked may not have heard of it yet.
            for (int looks = 0; looks < LOOKS_AFTER_CREATING; looks++) {
                Optional<TopicInfo> created = look.get();
                if (created.isPresent()) {
                    return created.get();
                }
                Thread.sleep(LOOK_INTERVAL_MILLIS);
            }
        } catch (InterruptedException e) {
            throw clients.explain(e, "create the topic " + name);
        }
        throw ErrorCode.KAFKA_UNAVAILABLE.error("The topic " + name + " was created, but has not appeared.");
    }

    /** Gives the names of the settings that it had to leave out. */
    private List<String> request(String name, int partitions, TopicSettings wanted, CreateTopicsOptions options) {
        Iterator<Map<String, String>> choices = wanted.choices().iterator();
        while (true) {
            Map<String, String> settings = choices.next();
            NewTopic topic = new NewTopic(name, Optional.of(partitions), replicationFactor).configs(settings);
            try {
                admin.createTopics(List.of(topic), options).all().get();
                return wanted.tunings().keySet().stream()
                        .filter(setting -> !settings.containsKey(setting))
                        .sorted()
                        .toList();
            } catch (ExecutionException | InterruptedException e) {
                if (e.getCause() instanceof TopicExistsException) {
                    return List.of();
                } else if (!choices.hasNext() || !REFUSED_SETTING.contains(Errors.forException(e))) {
                    throw explain(e, name, wanted);
                }
            }
        }
    }

    private DeltafeedException explain(Exception failure, String name, TopicSettings settings) {
        Errors error = Errors.forException(failure);
        if (REFUSED_SETTING.contains(error) || REFUSED_TOPIC.contains(error)) {
            String asked = Stream.concat(
                            settings.required().entrySet().stream()
                                    .map(Object::toString)
                                    .sorted(),
                            replicationFactor.map(factor -> "publisher.replicationFactor " + factor).stream())
                    .collect(Collectors.joining(" and "));
            String reason = String.valueOf(KafkaFailures.root(failure).getMessage());
            return ErrorCode.TOPIC_UNUSABLE.error(
                    "Cannot create the topic " + name + " with " + asked + ": " + reason.replaceFirst("\\.$", "")
                            + ". Create the topic yourself, or change its settings.",
                    failure);
        }
        // The admin client does not say which topic it was denied.
        boolean denied = error == Errors.TOPIC_AUTHORIZATION_FAILED;
        return clients.explain(
                denied ? new TopicAuthorizationException(Set.of(name)) : failure, "create the topic " + name);
    }
}
