package io.deltafeed.publisher.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.core.Sequence;
import io.deltafeed.core.Threads;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.admin.Move;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.registry.SchemaIds;
import io.deltafeed.rows.RowSchemas;
import io.deltafeed.testkit.FakeRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** What the tests of verification add to a {@link Rig}: a broker that compacts at once, and ways to damage a topic. */
final class VerifyRig implements AutoCloseable {
    static final Map<String, String> COMPACTED_AT_ONCE = Map.of(
            "cleanup.policy",
            "compact",
            "segment.ms",
            "50",
            "min.cleanable.dirty.ratio",
            "0",
            "delete.retention.ms",
            "0");
    static final VerifyOptions AT_ONCE =
            new VerifyOptions(Set.of(Part.values()), Duration.ZERO, 5, (done, inAll, unit) -> {});

    private static final String SERVERS = startBroker();

    final Rig rig;
    final FakeRegistry registry = new FakeRegistry(null);
    private final Path folder;
    private final Admin admin;
    private final Producer<byte[], byte[]> producer;

    VerifyRig(Path folder) throws IOException {
        this.folder = folder;
        this.rig = new Rig(folder, SERVERS);
        rig.kafka.put("fetch.max.wait.ms", "10");
        rig.top.put("schemaRegistry", Map.of("url", registry.url()));
        this.admin = rig.admin();
        this.producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", SERVERS), new ByteArraySerializer(), new ByteArraySerializer());
    }

    static Counts counts(long missing, long different, long extra) {
        return new Counts(missing, different, extra, 0, 0);
    }

    /** With the ids 1 to 10 in the file {@code a}. */
    DayTable create(String name, Object... rowsSettings) {
        DayTable table = new DayTable(folder.resolve(name));
        table.write("a", DayTable.rows(1, 10, "monday"));
        configure(name, rowsSettings);
        return table;
    }

    /** Rows without lines, keyed by id. Settings are given as key, value, key, value. */
    Map<String, Object> configure(String name, Object... rowsSettings) {
        Map<Object, Object> rows = new HashMap<>(Map.of("keys", List.of("id"), "topic", topic(name)));
        for (int i = 0; i < rowsSettings.length; i += 2) {
            rows.put(rowsSettings[i], rowsSettings[i + 1]);
        }
        return rig.publish(name, "lines", false, "rows", rows);
    }

    String topic(String name) {
        return rig.topic(name) + ".rows";
    }

    /** Registers the schema of each version, as an operator must where a logical type changes. */
    void registerSchemas(String name) {
        try (PublisherAdmin reading = new PublisherAdmin(rig.config())) {
            PublishedTable table = reading.table(name);
            LongStream.rangeClosed(0, table.deltaLog().latestVersion())
                    .mapToObj(version -> RowSchemas.avro(table.deltaLog(), table.rowOptions(), version)
                            .get(SchemaIds.Role.VALUE))
                    .distinct()
                    .forEach(schema -> registry.register(topic(name) + "-value", schema));
        }
    }

    void publishAll() {
        assertThat(rig.once()).isEmpty();
    }

    Verification verify(String name) {
        return verify(name, AT_ONCE);
    }

    Verification verify(String name, VerifyOptions options) {
        try (PublisherAdmin verifying = new PublisherAdmin(rig.config())) {
            return verifying.verify(name, options);
        }
    }

    /** Returns the notes. */
    String expect(String name, Verdict verdict, Counts counts) {
        Verification found = verify(name);
        assertThat(found)
                .as("%s", found)
                .extracting(Verification::verdict, Verification::counts)
                .containsExactly(verdict, counts);
        return found.topics().stream().flatMap(topic -> topic.notes().stream()).collect(joining(" "));
    }

    void expectEqual(String name) {
        expect(name, Verdict.EQUAL, Counts.NONE);
    }

    /** Makes the move that the notes offer. */
    void repair(String name, String notes) {
        MatchResult move = Pattern.compile("checkpoint move s\\.d\\." + name + " --to (\\w+) --only (\\w+)")
                .matcher(notes)
                .results()
                .findFirst()
                .orElseThrow();
        move(name, move.group(1), Part.valueOf(move.group(2).toUpperCase(Locale.ROOT)));
    }

    void move(String name, String to, Part part) {
        try (PublisherAdmin moving = new PublisherAdmin(rig.config())) {
            moving.prepare(new Move(name, Start.parse(to), Set.of(part))).apply();
        }
    }

    void createTopic(String topic, int partitions, Map<String, String> settings) {
        Threads.join(admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(settings)))
                .all());
    }

    void alter(String topic, String setting, String value) {
        Threads.join(admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(new AlterConfigOp(new ConfigEntry(setting, value), AlterConfigOp.OpType.SET))))
                .all());
    }

    /** As retention does. An offset of -1 removes all. */
    void deleteBefore(String topic, long offset) {
        Threads.join(admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
                .all());
    }

    List<ConsumerRecord<byte[], byte[]>> records(String topic) {
        try (Cluster cluster = new Cluster(rig.config())) {
            return cluster.reader()
                    .scan(cluster.topics().describe(topic).orElseThrow())
                    .<ConsumerRecord<byte[], byte[]>>flatMap(Sequence::of)
                    .toList();
        }
    }

    void sendAgain(ConsumerRecord<byte[], byte[]> record) {
        send(record, record.value());
    }

    /** The record with another value. */
    void send(ConsumerRecord<byte[], byte[]> record, byte[] value) {
        Threads.join(producer.send(
                new ProducerRecord<>(record.topic(), record.partition(), record.key(), value, record.headers())));
    }

    /** As another program would, without headers. */
    void send(String topic, String key, String value) {
        Threads.join(producer.send(new ProducerRecord<>(
                topic, key == null ? null : key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8))));
    }

    /** As another program would. Readers get nothing behind its record until the caller ends the transaction. */
    Producer<byte[], byte[]> openTransaction(String topic) {
        Producer<byte[], byte[]> open = new KafkaProducer<>(
                Map.of("bootstrap.servers", SERVERS, "transactional.id", "another-" + topic),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        open.initTransactions();
        open.beginTransaction();
        Threads.join(open.send(new ProducerRecord<>(topic, "{\"id\":1}".getBytes(UTF_8), null)));
        return open;
    }

    /** Waits until the broker has left at most that many records. A further tombstone lets it close its last segment. */
    void awaitCompaction(String topic, int records) {
        Rig.await().pollInSameThread().until(() -> {
            for (int partition = 0; partition < producer.partitionsFor(topic).size(); partition++) {
                Threads.join(producer.send(new ProducerRecord<>(topic, partition, new byte[1], null)));
            }
            return records(topic).stream()
                            .filter(record -> record.key().length > 1)
                            .count()
                    <= records;
        });
    }

    @Override
    public void close() {
        rig.close();
        producer.close();
        admin.close();
        registry.close();
    }

    private static String startBroker() {
        try {
            return EmbeddedBroker.start(
                            Files.createTempDirectory(Path.of("target"), "broker"),
                            Map.of("log.cleaner.backoff.ms", "50"))
                    .bootstrapServers();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
