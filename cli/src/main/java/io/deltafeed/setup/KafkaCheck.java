package io.deltafeed.setup;

import static io.deltafeed.setup.BrokerCheck.KAFKA;
import static java.util.Objects.requireNonNull;

import io.deltafeed.catalog.Inventory;
import io.deltafeed.config.Config;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.PublisherConfig;
import io.deltafeed.config.RowsConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.StatusRecords;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicSettings;
import io.deltafeed.publisher.rows.RowTopics;
import io.deltafeed.publisher.status.Remedy;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;

/** Tries the cluster and each topic with the publisher's own clients. It creates no topic and fences no publisher. */
final class KafkaCheck {
    private enum Holds {
        CHECKPOINTS,
        CURSORS,
        LINES,
        PROGRESS_OR_REJECTS,
        /** Publishing goes on without this topic. */
        STATUS,
        ROWS_OR_TICKS
    }

    private final PublisherConfig publisher;
    private final Cluster cluster;
    private final Admin admin;
    private final Consumer<Finding> report;
    private final Set<String> triedTopics = new HashSet<>();
    /** Those of the topic if it exists, which are part of the names of the rows' own topics. */
    private int checkpointPartitions;

    private KafkaCheck(PublisherConfig publisher, Cluster cluster, Admin admin, Consumer<Finding> report) {
        this.publisher = publisher;
        this.cluster = cluster;
        this.admin = admin;
        this.report = report;
        this.checkpointPartitions = publisher.checkpointPartitions();
    }

    static void run(Inventory inventory, Consumer<Finding> report) {
        Config config = inventory.config();
        try (Cluster cluster = new Cluster(config);
                Admin admin = cluster.clients().admin()) {
            if (!new BrokerCheck(config, cluster, admin, report).run()) {
                return;
            }
            KafkaCheck check = new KafkaCheck(config.publisher(), cluster, admin, report);
            check.tryTopics(config.tables().stream()
                    .flatMap(table -> table.publish().stream())
                    .toList());
            check.tryPositions(inventory);
        } catch (DeltafeedException e) {
            report.accept(Finding.fail(KAFKA, e));
        }
    }

    private void tryPositions(Inventory inventory) {
        try (PublisherAdmin positions = new PublisherAdmin(inventory)) {
            positions.forecasts().forEach((table, forecast) -> {
                forecast.stops()
                        .forEach(stop ->
                                report.accept(new Finding(Finding.Verdict.FAIL, table, stop.code(), stop.message())));
                forecast.warnings().forEach(warning -> report.accept(Finding.warn(table, warning)));
                if (forecast.stops().isEmpty()) {
                    report.accept(Finding.ok(table, "its settings fit what Kafka holds of it"));
                }
            });
        } catch (DeltafeedException e) {
            // A topic that may not be read has been reported already.
            e.throwIfTransient();
        }
    }

    private void tryTopics(List<PublishConfig> tables) {
        tryTopic(publisher.checkpointTopic(), publisher.checkpointPartitions(), TopicSettings.STATE, Holds.CHECKPOINTS);
        tryTopic(StatusRecords.topicName(cluster), 1, TopicSettings.STATE, Holds.STATUS);
        if (tables.stream().anyMatch(publish -> publish.rows().isPresent())) {
            RowTopics own = new RowTopics(cluster.name(), checkpointPartitions);
            tryTopic(own.ticks(), own.partitions(), TopicSettings.TICKS, Holds.ROWS_OR_TICKS);
            tryTopic(own.cursors(), own.partitions(), TopicSettings.STATE, Holds.CURSORS);
        }
        for (PublishConfig publish : tables) {
            if (publish.lines()) {
                tryTopic(publish.topic(), publish.partitions(), TopicSettings.ofLines(publish), Holds.LINES);
            } else if (!publish.topicConfig().isEmpty()) {
                report.accept(
                        Finding.warn(
                                "topic " + publish.topic(),
                                "The lines are off, so 'topicConfig' under 'publish' has no effect. The rows' topic takes the one under 'rows'."));
            }
            publish.rows().ifPresent(this::tryTopicsOf);
        }
    }

    private void tryTopicsOf(RowsConfig rows) {
        tryTopic(rows.topic(), rows.partitions(), TopicSettings.of(rows), Holds.ROWS_OR_TICKS);
        rows.progressTopic().ifPresent(name -> tryTopic(name, 1, TopicSettings.PROGRESS, Holds.PROGRESS_OR_REJECTS));
        rows.rejectsTopic().ifPresent(name -> tryTopic(name, 1, TopicSettings.REJECTS, Holds.PROGRESS_OR_REJECTS));
    }

    private void tryTopic(String name, int partitions, TopicSettings settings, Holds holds) {
        if (!triedTopics.add(name)) {
            return;
        }
        String subject = "topic " + name;
        try {
            Optional<TopicInfo> topic = cluster.topics().describe(name);
            if (topic.isEmpty()) {
                List<String> refused = cluster.creator().validate(name, partitions, settings);
                String lack = refused.isEmpty()
                        ? ""
                        : " without " + String.join(" and ", refused) + ", which the cluster refuses";
                report.accept(Finding.ok(subject, "absent, and the publisher may create it" + lack));
            } else {
                if (holds == Holds.CHECKPOINTS) {
                    learnFrom(topic.get());
                }
                report.accept(obstacle(topic.get(), holds)
                        .map(text -> fault(subject, text, holds))
                        .or(() -> differences(name, settings).map(text -> Finding.warn(subject, text)))
                        .orElse(Finding.ok(subject, "ready")));
            }
        } catch (DeltafeedException e) {
            e.throwIfTransient();
            report.accept(fault(subject, e.getMessage(), holds));
        }
    }

    private void learnFrom(TopicInfo checkpointTopic) {
        checkpointPartitions = checkpointTopic.partitions();
        if (!checkpointTopic.hasId()) {
            report.accept(Finding.warn(
                    KAFKA,
                    "The brokers give topics no ids, so a topic that is deleted and created again may go unnoticed."
                            + " Kafka 2.8 and newer give them."));
        }
    }

    private static Finding fault(String subject, String text, Holds holds) {
        return holds == Holds.STATUS
                ? Finding.warn(subject, "'deltafeed status' will not show why a table stopped. " + text)
                : Finding.fail(subject, text);
    }

    private Optional<String> obstacle(TopicInfo topic, Holds holds) {
        if ((holds == Holds.LINES || holds == Holds.PROGRESS_OR_REJECTS) && topic.isCompacted()) {
            return Optional.of("Compaction would keep only each table's last record. Run: "
                    + Remedy.alterTopic(topic.name(), "cleanup.policy=delete"));
        } else if ((holds == Holds.CHECKPOINTS || holds == Holds.CURSORS) && topic.expiresRecords()) {
            return Optional.of("Retention would delete the " + holds.name().toLowerCase(Locale.ROOT) + ". Run: "
                    + Remedy.alterTopic(topic.name(), "cleanup.policy=compact"));
        }
        var described = admin.describeTopics(
                List.of(topic.name()), new DescribeTopicsOptions().includeAuthorizedOperations(true));
        boolean denied = await(described.allTopicNames(), "describe the topic " + topic.name()).values().stream()
                .map(description -> description.authorizedOperations())
                .anyMatch(allowed ->
                        allowed != null && !allowed.containsAll(Set.of(AclOperation.READ, AclOperation.WRITE)));
        return denied
                ? Optional.of("deltafeed may not both read and write it. Grant the ACLs that docs/kafka.md lists.")
                : Optional.empty();
    }

    private Optional<String> differences(String topic, TopicSettings wanted) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return TopicDifferences.describe(
                topic,
                wanted,
                () -> requireNonNull(
                        await(admin.describeConfigs(List.of(resource)).all(), "describe the topic " + topic)
                                .get(resource)));
    }

    private <T> T await(KafkaFuture<T> answer, String doing) {
        try {
            return answer.get();
        } catch (ExecutionException | InterruptedException e) {
            throw cluster.clients().explain(e, doing);
        }
    }
}
