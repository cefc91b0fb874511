package io.deltafeed.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.changes.Capabilities;
import io.deltafeed.changes.ChangeFeedRequest;
import io.deltafeed.changes.ChangeRange;
import io.deltafeed.changes.DataChangesRequest;
import io.deltafeed.changes.PlacedLine;
import io.deltafeed.changes.SharedHistory;
import io.deltafeed.config.Config;
import io.deltafeed.config.PublishConfig;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.core.TableName;
import io.deltafeed.lines.LineEncoder;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.log.Start;
import io.deltafeed.policy.PolicyConfig;
import io.deltafeed.publisher.admin.Move;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.admin.TopicTail;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.State;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** One test's tables, configuration and publishers, under a publisher name of its own. Tables are {@code s.d.NAME}. */
public final class Rig implements AutoCloseable {
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static final Set<String> ALL_FEATURES = Set.of(
            "deletionVectors",
            "columnMapping",
            "typeWidening",
            "variantType",
            "variantShredding",
            "variantShredding-preview");

    public final String name = "rig" + COUNT.incrementAndGet();
    /** Settings, to change before {@link #config}. */
    public final Map<String, Object> kafka = new HashMap<>(Map.of("heartbeat.interval.ms", "200"));

    public final Map<String, Object> publisher =
            new HashMap<>(Map.of("name", name, "port", 0, "checkpointPartitions", 1));

    public final List<Map<String, Object>> storage = new ArrayList<>();

    public final Map<String, Object> top = new HashMap<>();
    public final Map<String, Object> schema = new HashMap<>(Map.of("name", "d"));

    private final Path folder;
    private final Map<String, Map<String, Object>> tables = new LinkedHashMap<>();
    private final List<Publisher> started = new ArrayList<>();

    public Rig(Path folder) {
        this(folder, TestKafka.SERVERS);
    }

    public Rig(Path folder, String servers) {
        this.folder = folder;
        kafka.put("bootstrap.servers", servers);
    }

    /** A table's folder, outside any publisher. There is nothing to close. */
    public static TableFiles filesAt(Path table) {
        return new Stores(StorageSettings.defaults())
                .table(new TableName("local", "default", "t"), table.toString(), List.of());
    }

    public static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(50));
    }

    /** A new table with the feed on and one commit of two files after version 0. */
    public TestLog create(String table, Object... publishSettings) {
        TestLog log = TestLog.create(folder.resolve(table));
        log.append(2);
        publish(table, publishSettings);
        return log;
    }

    /** Configures the table in the folder of that name, with settings given as key, value, key, value. */
    public Map<String, Object> publish(String table, Object... settings) {
        Map<String, Object> publish = new HashMap<>(Map.of("topic", topic(table), "urls", "location"));
        for (int i = 0; i < settings.length; i += 2) {
            publish.put((String) settings[i], settings[i + 1]);
        }
        tables.put(
                table,
                new HashMap<>(Map.of("name", table, "location", table, "historyShared", true, "publish", publish)));
        return tables.get(table);
    }

    public void remove(String table) {
        tables.remove(table);
    }

    public String topic(String table) {
        return name + ".s.d." + table;
    }

    public Config config() {
        schema.put("tables", tables.values());
        Map<String, Object> share = Map.of("name", "s", "schemas", List.of(schema));
        Map<String, Object> root = Map.of(
                "version",
                1,
                "signingKey",
                "a signing key that is long enough for anyone",
                "storage",
                storage,
                "kafka",
                kafka,
                "publisher",
                publisher,
                "shares",
                List.of(share));
        top.putAll(root);
        return Config.parse(Json.MAPPER.writeValueAsString(top), folder.resolve("deltafeed.yaml"), Map.of());
    }

    public Publisher start() {
        Publisher running = Publisher.start(config());
        started.add(running);
        return running;
    }

    public void stop(Publisher running) {
        started.remove(running);
        running.close();
    }

    /** As {@code publish --once}; gives those that failed. */
    public List<FeedStatus> once() {
        try (Publisher running = Publisher.start(config())) {
            CatchUp catchUp = running.catchUp();
            return await().pollInSameThread()
                    .until(catchUp::poll, CatchUp.Progress::isFinished)
                    .failed();
        }
    }

    public FeedStatus awaitState(Publisher running, String table, State state) {
        return await().until(
                        () -> running.statuses().stream()
                                .filter(status -> status.table().equals("s.d." + table) && status.part() == Part.LINES)
                                .findFirst(),
                        status -> status.isPresent() && status.get().state() == state)
                .orElseThrow();
    }

    /** As {@code checkpoint move}; gives what it announced. */
    public String move(String table, String to) {
        try (PublisherAdmin admin = new PublisherAdmin(config())) {
            Move move = new Move(table, Start.parse(to), EnumSet.allOf(Part.class));
            return String.join(" ", admin.prepare(move).apply());
        }
    }

    /** The sum of a metric's series, of a publisher that was given a port. */
    public double metric(String prefix) {
        try (InputStream page = URI.create("http://127.0.0.1:" + publisher.get("port") + "/metrics")
                .toURL()
                .openStream()) {
            return new String(page.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith(prefix))
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Admin admin() {
        return Admin.create(kafka);
    }

    /** What a {@code read_committed} consumer gets now. */
    public List<ConsumerRecord<String, String>> read(String topic) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        try (PublisherAdmin admin = new PublisherAdmin(config());
                TopicTail tail = admin.tail(topic, false)) {
            for (ConsumerRecords<String, String> polled = tail.poll(); polled != null; polled = tail.poll()) {
                polled.forEach(records::add);
            }
        }
        return records;
    }

    public List<ConsumerRecord<String, String>> records(String table) {
        return read(tableConfig(table).publish().orElseThrow().topic()).stream()
                .filter(record -> record.key().equals("s.d." + table))
                .toList();
    }

    public List<String> lines(String table) {
        return records(table).stream().map(ConsumerRecord::value).toList();
    }

    public void awaitLines(String table, List<String> expected) {
        await().ignoreExceptions().untilAsserted(() -> assertThat(lines(table)).isEqualTo(expected));
    }

    /** The lines of the change query that the table's settings stand for, up to the latest version. */
    public List<String> changes(String table, long start) {
        TableConfig config = tableConfig(table);
        PublishConfig publish = config.publish().orElseThrow();
        try (DeltaTables logs = new DeltaTables();
                Stores stores = new Stores(config().storageSettings())) {
            DeltaTable log = logs.open(stores.table(config.name(), config.location(), config.auxiliaryLocations()));
            SharedHistory history = new SharedHistory(log, 0, PolicyConfig.NONE);
            Capabilities client = new Capabilities(Set.of(publish.format()), ALL_FEATURES);
            ChangeRange range = publish.feed() == Feed.CHANGES
                    ? history.changeFeed(
                            new ChangeFeedRequest(new Bound.Version(start), Optional.empty(), true, true), client)
                    : history.dataChanges(
                            new DataChangesRequest(new Bound.Version(start), Optional.empty(), true), client);
            LineEncoder encoder = LineEncoder.locating(config, log.files(), publish.format());
            return range.lines()
                    .map(PlacedLine::line)
                    .after(range.head())
                    .map(line -> new String(encoder.encode(line), UTF_8))
                    .toList();
        }
    }

    public static String header(ConsumerRecord<String, String> record, String name) {
        var header = record.headers().lastHeader("deltafeed." + name);
        return header == null ? null : new String(header.value(), UTF_8);
    }

    @Override
    public void close() {
        started.forEach(Publisher::close);
    }

    private TableConfig tableConfig(String table) {
        return config().table("s.d." + table).orElseThrow();
    }
}
