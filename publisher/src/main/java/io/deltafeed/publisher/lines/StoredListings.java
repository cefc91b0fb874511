package io.deltafeed.publisher.lines;

import io.deltafeed.config.LatestDiscovery;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.TopicReader;
import io.deltafeed.publisher.kafka.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * The first listings in the checkpoint topic, as they were at one moment. Each is written once, in one transaction, to
 * partition 0 under the keys {@code /listing/SHARE.SCHEMA/LOCATION_DIGEST/PART}. No table's name holds a slash, so the
 * readers of checkpoints pass these records by.
 */
public final class StoredListings {
    private static final int FORMAT = 1;
    private static final int PARTITION = 0;

    /** A record then has about 190 KB, which is well within a topic's default limit. */
    private static final int NAMES_PER_PART = 10_000;

    /** The value of one record. Its JSON is a stored format. */
    private record Part(int format, int parts, @Nullable Long publishedSinceMillis, List<String> names) {
        Part {
            names = List.copyOf(names);
        }
    }

    private final Map<String, byte[]> records = new HashMap<>();

    /** The time of each table's oldest checkpoint, by {@code share.schema} and then by the table's full name. */
    private final Map<String, Map<String, Long>> checkpointMillis = new HashMap<>();

    private StoredListings(Cluster cluster, List<TopicPartition> partitions, TopicReader.End end) {
        if (!partitions.isEmpty()) {
            cluster.reader().read(partitions, Map.of(), end, record -> {
                String key = record.key() == null ? "" : record.key();
                if (key.startsWith("/listing/")) {
                    records.compute(key, (same, earlier) -> record.value());
                } else if (key.contains(".") && record.value() != null) {
                    checkpointMillis
                            .computeIfAbsent(key.substring(0, key.lastIndexOf('.')), schema -> new HashMap<>())
                            .merge(key, record.timestamp(), Math::min);
                }
            });
        }
    }

    /** It neither fences nor waits for anyone, so it may miss a listing that has just been written. */
    public static StoredListings read(Cluster cluster) {
        return new StoredListings(
                cluster,
                cluster.findCheckpointTopic().map(Topics::partitionsOf).orElse(List.of()),
                TopicReader.End.STABLE);
    }

    /**
     * Stores each of these that no other publisher has stored, and returns those that count.
     *
     * @param listings by {@link #keyOf}
     */
    @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
    static Map<String, FirstListing> storeIfAbsent(Cluster cluster, Map<String, FirstListing> listings) {
        TopicInfo topic = cluster.ensureCheckpointTopic();
        Producer<String, byte[]> producer = cluster.clients().transactionalProducer(cluster.name() + "-listings");
        try {
            // All writers share this id. Once the others are fenced, what is absent stays absent until this commits.
            producer.initTransactions();
            StoredListings stored = new StoredListings(
                    cluster, List.of(new TopicPartition(topic.name(), PARTITION)), TopicReader.End.LOG_END);
            Map<String, FirstListing> counting = new HashMap<>(listings);
            producer.beginTransaction();
            listings.forEach((key, listing) -> stored.at(key)
                    .ifPresentOrElse(
                            earlier -> counting.put(key, earlier),
                            () -> recordsOf(topic, key, listing).forEach(producer::send)));
            producer.commitTransaction();
            return counting;
        } catch (KafkaException | IllegalStateException e) {
            throw cluster.clients().explain(e, "store a first listing in the topic " + topic.name());
        } finally {
            producer.close(Duration.ofSeconds(1));
        }
    }

    /** What the keys of a listing's parts start with. */
    static String keyOf(LatestDiscovery discovery) {
        return "/listing/" + discovery.schema() + "/"
                + FirstListing.digest(discovery.discover().location()) + "/";
    }

    public Optional<FirstListing> of(LatestDiscovery discovery) {
        return at(keyOf(discovery));
    }

    /** The time of the oldest checkpoint among the discovery's tables, or null. */
    @Nullable
    Long publishedSinceMillis(LatestDiscovery discovery) {
        return checkpointMillis.getOrDefault(discovery.schema(), Map.of()).entrySet().stream()
                .filter(table -> !discovery.listed().contains(table.getKey()))
                .map(Map.Entry::getValue)
                .min(Long::compare)
                .orElse(null);
    }

    /** A reading may end between two parts, and has then not found the listing. */
    private Optional<FirstListing> at(String key) {
        Set<String> names = new HashSet<>();
        for (int number = 0; records.containsKey(key + number); number++) {
            Part part = parse(key + number);
            names.addAll(part.names());
            if (number == part.parts() - 1) {
                return Optional.of(new FirstListing(names, part.publishedSinceMillis()));
            }
        }
        return Optional.empty();
    }

    private Part parse(String key) {
        String complaint = "The record " + key + " in the checkpoint topic is of a later release or of another program,"
                + " so it is not known whether the table is an old one. Give the table another 'from' than latest.";
        try {
            return Optional.ofNullable(Json.MAPPER.readValue(records.get(key), Part.class))
                    .filter(part -> part.format() == FORMAT)
                    .orElseThrow(() -> ErrorCode.POSITION_UNSAFE.error(complaint));
        } catch (JacksonException e) {
            throw ErrorCode.POSITION_UNSAFE.error(complaint, e);
        }
    }

    private static List<ProducerRecord<String, byte[]>> recordsOf(TopicInfo topic, String key, FirstListing listing) {
        List<String> names = listing.names().stream().sorted().toList();
        int parts = names.size() / NAMES_PER_PART + 1;
        return IntStream.range(0, parts)
                .mapToObj(number -> {
                    List<String> share = names.subList(
                            number * NAMES_PER_PART, Math.min(names.size(), (number + 1) * NAMES_PER_PART));
                    byte[] value = Json.MAPPER.writeValueAsBytes(
                            new Part(FORMAT, parts, listing.publishedSinceMillis(), share));
                    return new ProducerRecord<>(topic.name(), PARTITION, key + number, value);
                })
                .toList();
    }
}
