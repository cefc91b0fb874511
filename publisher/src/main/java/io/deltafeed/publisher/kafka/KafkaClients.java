package io.deltafeed.publisher.kafka;

import io.deltafeed.config.KafkaProperties;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Makes clients from three layers of properties: deltafeed's defaults, the operator's, and those that are fixed. */
public final class KafkaClients {
    private static final String PRODUCER_BYTES = String.valueOf(16 << 20);
    private static final Pattern MISSING_CLASS = Pattern.compile("No LoginModule found|Class \\S+ could not be found");
    private static final Pattern LOGIN_MODULE = Pattern.compile("^\\s*\\w+\\.[\\w.$]+\\s+required\\b");
    private static final Pattern SENSITIVE_KEY = Pattern.compile("password|secret|jaas|token|\\.key$");

    private static final Map<String, String> PRODUCER_DEFAULTS = Map.of(
            "compression.type",
            Compression.DEFAULT,
            "batch.size",
            "262144",
            // Committing a transaction sends all that is waiting, so a long linger delays no record.
            "linger.ms",
            "100",
            "send.buffer.bytes",
            "-1",
            "buffer.memory",
            PRODUCER_BYTES,
            // This is high, so that an operator with large records only has to raise the topic's limit.
            "max.request.size",
            PRODUCER_BYTES,
            // The throttle time is read from the metrics, and has to be that of the last moments.
            "metrics.sample.window.ms",
            "1000",
            "max.block.ms",
            "15000");

    /** A dead or frozen member is replaced after about seven seconds. Brokers refuse a shorter session by default. */
    private static final Map<String, String> MEMBER_DEFAULTS =
            Map.of("session.timeout.ms", "6000", "heartbeat.interval.ms", "1000", "metadata.max.age.ms", "10000");

    /** A waiting fetch holds up closing, and a large one takes memory outside the budget. Setting up JMX takes longer than most readings. */
    private static final Map<String, String> READER_DEFAULTS = Map.of(
            "fetch.max.wait.ms",
            "100",
            "fetch.max.bytes",
            String.valueOf(4 << 20),
            "receive.buffer.bytes",
            "-1",
            "metric.reporters",
            "");

    private static final Map<String, String> CONSUMER_FIXED = Map.of(
            "isolation.level", "read_committed",
            "enable.auto.commit", "false",
            "allow.auto.create.topics", "false",
            "auto.offset.reset", "earliest");

    private final Map<String, String> properties;

    /** Refuses properties that would break the guarantee. */
    public KafkaClients(KafkaProperties given) {
        GuardedProperties.check(given.values());
        this.properties = Compression.runnable(given.values());
    }

    public Admin admin() {
        // Unless the operator has asked for longer requests, an absent cluster is reported within ten seconds.
        String timeout = properties.getOrDefault("request.timeout.ms", "10000");
        Map<String, String> defaults =
                Map.of("request.timeout.ms", timeout, "default.api.timeout.ms", timeout, "metric.reporters", "");
        return create(() -> Admin.create(layers(defaults, Map.of())));
    }

    /** A consumer of committed records, outside any group. */
    public Consumer<String, byte[]> reader() {
        return consumer(layers(READER_DEFAULTS, CONSUMER_FIXED), new StringDeserializer());
    }

    /** A consumer like {@link #reader}, for keys that need not be text. */
    public Consumer<byte[], byte[]> byteReader() {
        return consumer(layers(READER_DEFAULTS, CONSUMER_FIXED), new ByteArrayDeserializer());
    }

    /** For Kafka Streams, which hands each of its clients the properties that it knows. */
    public Map<String, Object> streamsSettings(Map<String, String> ownDefaults) {
        Map<String, String> defaults = new HashMap<>(PRODUCER_DEFAULTS);
        defaults.putAll(MEMBER_DEFAULTS);
        defaults.putAll(ownDefaults);
        return layers(defaults, Map.of());
    }

    public Consumer<String, byte[]> member(String group) {
        Map<String, Object> settings = layers(MEMBER_DEFAULTS, CONSUMER_FIXED);
        settings.put("group.id", group);
        settings.put("group.protocol", "classic");
        settings.put("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
        return consumer(settings, new StringDeserializer());
    }

    public Producer<String, byte[]> transactionalProducer(String transactionalId) {
        return producer(transactionalSettings(transactionalId));
    }

    /** A transactional producer for the records of tables. */
    public PacedProducer<String> pacedProducer(String transactionalId, Cluster cluster) {
        return create(
                () -> new PacedProducer<>(transactionalSettings(transactionalId), new StringSerializer(), cluster));
    }

    Producer<String, byte[]> plainProducer() {
        return producer(layers(Map.of("max.block.ms", "5000"), Map.of()));
    }

    int maxRequestBytes() {
        Map<String, Object> settings = layers(PRODUCER_DEFAULTS, Map.of());
        return (int) Set.of("max.request.size", "buffer.memory").stream()
                .mapToLong(
                        key -> Long.parseLong(String.valueOf(settings.get(key)).strip()))
                .min()
                .orElseThrow();
    }

    /** The compression of lines, and that of rows, for which Kafka Streams takes a prefixed property too. */
    List<String> codecs() {
        String shared = properties.getOrDefault("compression.type", Compression.DEFAULT);
        return List.of(
                shared.strip(),
                properties.getOrDefault("producer.compression.type", shared).strip());
    }

    /** What a client threw while it was doing something, as an error that says who has to act. */
    public DeltafeedException explain(Throwable failure, String doing) {
        return KafkaFailures.explain(failure, doing, properties.getOrDefault("bootstrap.servers", ""));
    }

    private <K> Consumer<K, byte[]> consumer(Map<String, Object> settings, Deserializer<K> keys) {
        return create(() -> new KafkaConsumer<>(settings, keys, new ByteArrayDeserializer()));
    }

    private Producer<String, byte[]> producer(Map<String, Object> settings) {
        return create(() -> new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer()));
    }

    private Map<String, Object> transactionalSettings(String transactionalId) {
        return layers(PRODUCER_DEFAULTS, Map.of("transactional.id", transactionalId, "acks", "all"));
    }

    private Map<String, Object> layers(Map<String, String> defaults, Map<String, String> fixed) {
        Map<String, Object> settings = new HashMap<>(defaults);
        settings.putAll(properties);
        settings.putAll(fixed);
        return settings;
    }

    /** Makes a client, and names the property that it refuses. */
    public <T> T create(Supplier<T> client) {
        try {
            return client.get();
        } catch (KafkaException | IllegalArgumentException e) {
            // Without the cause: Kafka quotes the part of a login that it could not parse.
            String reason = withoutSecrets(String.valueOf(KafkaFailures.root(e).getMessage()));
            throw reason.contains("No resolvable bootstrap")
                    ? ErrorCode.KAFKA_UNAVAILABLE.error(
                            "Kafka cannot be reached: no host of " + properties.get("bootstrap.servers") + " is known.")
                    : ErrorCode.INVALID_CONFIGURATION.error(
                            "Kafka's client refuses the properties under 'kafka:': " + reason + adviceOn(e));
        }
    }

    private static String adviceOn(RuntimeException failure) {
        Throwable root = KafkaFailures.root(failure);
        boolean lacksClass = root instanceof ClassNotFoundException
                || MISSING_CLASS.matcher(String.valueOf(root.getMessage())).find();
        return lacksClass
                ? " (A class is missing. Put its jars into a folder, and set DELTAFEED_PLUGINS to the folder's absolute path.)"
                : LoginFailures.adviceOn(failure);
    }

    private String withoutSecrets(String message) {
        String masked = message;
        for (Map.Entry<String, String> property : properties.entrySet()) {
            if (SENSITIVE_KEY.matcher(property.getKey()).find()) {
                // The class of a login module is no secret, and tells which plug-in is missing.
                String secret = LOGIN_MODULE.matcher(property.getValue()).replaceFirst("");
                for (String word : secret.split("[^\\p{L}\\p{N}]+", -1)) {
                    masked = word.length() < 3 ? masked : masked.replace(word, "***");
                }
            }
        }
        return masked;
    }
}
