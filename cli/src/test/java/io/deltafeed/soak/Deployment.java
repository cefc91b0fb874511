package io.deltafeed.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.broker.Loopback;
import io.deltafeed.config.Config;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.admin.TopicTail;
import io.deltafeed.publisher.rows.RowTopics;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.verify.Verdict;
import io.deltafeed.publisher.verify.Verification;
import io.deltafeed.publisher.verify.VerifyOptions;
import io.deltafeed.server.QueryService;
import io.deltafeed.testkit.DeltafeedProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A configuration file, publishers as real processes, and a query service to hold their topics to. Tables are {@code s.d.NAME}. */
public final class Deployment implements AutoCloseable {
    private static final Pattern SIGNATURE_OR_EXPIRY =
            Pattern.compile("\\?(?:sp=r|X-Amz-)[^\"]*|\"expirationTimestamp\":\\d+");
    static final String TOKEN = "a-token-for-tests";

    /** Settings, to change before {@link #save}. */
    public final Map<String, String> kafka = new LinkedHashMap<>();

    /** The publisher's name, to change before {@link #save}. */
    String name = "d" + UUID.randomUUID().toString().substring(0, 8);

    private final Path folder;
    private final int port = Loopback.freePort();
    private final List<Map<String, Object>> tables = new ArrayList<>();
    private final List<DeltafeedProcess> processes = new ArrayList<>();
    private final HttpClient http = HttpClient.newHttpClient();
    private String moreYaml = "";
    private PublisherAdmin admin;
    private QueryService service;

    public Deployment(Path folder, EmbeddedBroker broker) {
        this(folder, broker.bootstrapServers());
    }

    Deployment(Path folder, String bootstrapServers) {
        this.folder = folder;
        kafka.put("bootstrap.servers", bootstrapServers);
    }

    public static ConditionFactory await() {
        return Awaitility.await()
                .atMost(Duration.ofMinutes(4))
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread();
    }

    /** Returns the table's settings, to add to before {@link #save}. */
    public Map<String, Object> add(String table, Object location, Map<String, ?> publish) {
        tables.add(new HashMap<>(
                Map.of("name", table, "location", location.toString(), "historyShared", true, "publish", publish)));
        return tables.get(tables.size() - 1);
    }

    /** Writes the configuration, with more YAML at its end. */
    public Path save(String more) {
        moreYaml = more;
        Path file = write("deltafeed.yaml", Map.of());
        Optional.ofNullable(admin).ifPresent(PublisherAdmin::close);
        admin = new PublisherAdmin(Config.load(file));
        return file;
    }

    private Path write(String fileName, Map<String, String> changedKafka) {
        Map<String, String> properties = new LinkedHashMap<>(kafka);
        properties.putAll(changedKafka);
        try {
            return Files.writeString(folder.resolve(fileName), """
                    version: 1
                    port: %d
                    signingKey: a signing key that is long enough for anyone
                    authorization: {bearerToken: %s}
                    kafka: %s
                    publisher: {name: %s, port: 0}
                    shares: [{name: s, schemas: [{name: d, tables: %s}]}]
                    %s
                    """.formatted(
                            port,
                            TOKEN,
                            Json.MAPPER.writeValueAsString(properties),
                            name,
                            Json.MAPPER.writeValueAsString(tables),
                            moreYaml));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public PublisherAdmin admin() {
        return admin;
    }

    public DeltafeedProcess publish(String... options) {
        return start(DeltafeedProcess.in(folder), options);
    }

    /** With other properties for Kafka than the test itself uses, such as another way to the brokers. */
    DeltafeedProcess publishWith(Map<String, String> changedKafka, String... options) {
        return start(DeltafeedProcess.in(folder), withConfig(changedKafka, options));
    }

    /** It freezes itself between two transactions of that table's rows. */
    DeltafeedProcess publishUntilFrozen(String table, Map<String, String> changedKafka) {
        DeltafeedProcess process =
                start(DeltafeedProcess.in(folder).env(TickFreezer.TABLE, "s.d." + table), withConfig(changedKafka));
        process.awaitOutput(TickFreezer.FROZEN);
        return process;
    }

    /** With the launcher's collector and compilers, and that heap. */
    public DeltafeedProcess publishWithHeap(String heap, String... options) {
        return start(
                DeltafeedProcess.in(folder).jvmFlags("-Xmx" + heap, "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"),
                options);
    }

    /** With the collector and the heap that the launcher gives by default. */
    DeltafeedProcess publishWithLauncherFlags() {
        return start(DeltafeedProcess.in(folder)
                .jvmFlags("-XX:+ExitOnOutOfMemoryError", "-XX:+UseSerialGC", "-Xms192m", "-Xmn64m", "-Xmx512m"));
    }

    /** Null while there is none. */
    public Checkpoint checkpoint(String table) {
        return admin.checkpoints(Optional.of(table)).get("s.d." + table).orElse(null);
    }

    /** The last version that is published whole, or -1. */
    public long version(String table) {
        Checkpoint checkpoint = checkpoint(table);
        return checkpoint == null ? -1 : checkpoint.completeVersion();
    }

    /** Whether the lines and the rows of these tables are published up to these versions. */
    boolean hasReached(Map<String, Long> versions) {
        return admin.overview().tables().stream().allMatch(status -> {
            Long goal = versions.get(status.table().substring("s.d.".length()));
            return goal == null || (status.version() != null && status.version() >= goal);
        });
    }

    public void awaitVersions(Map<String, Long> versions) {
        awaitVersions(versions, await());
    }

    /** Fails at once, with the publisher's output, if that process ends. */
    void awaitVersions(Map<String, Long> versions, DeltafeedProcess publisher) {
        awaitVersions(
                versions,
                await().failFast(() ->
                        assertThat(publisher.isAlive()).as(publisher::toString).isTrue()));
    }

    private void awaitVersions(Map<String, Long> versions, ConditionFactory waiting) {
        waiting.ignoreException(DeltafeedException.class)
                .untilAsserted(() -> assertThat(hasReached(versions))
                        .as(() -> versions + " " + admin.overview().tables()
                                + processes.stream()
                                        .filter(DeltafeedProcess::isAlive)
                                        .toList())
                        .isTrue());
    }

    public String rowsTopic(String table) {
        return admin.table(table).publish().rows().orElseThrow().topic();
    }

    public void read(String topic, Consumer<ConsumerRecord<String, String>> handler) {
        try (TopicTail tail = admin.tail(topic, false)) {
            for (ConsumerRecords<String, String> records = tail.poll(); records != null; records = tail.poll()) {
                records.forEach(handler);
            }
        }
    }

    /** As {@link #read}, for a topic that a stopped table may never have created. */
    void readIfPresent(String topic, Consumer<ConsumerRecord<String, String>> handler) {
        try {
            read(topic, handler);
        } catch (DeltafeedException e) {
            assertThat(e).hasMessageContaining("There is no topic");
        }
    }

    /** Fails unless {@code deltafeed verify} finds each of the table's topics equal to the table. */
    void verify(String table) {
        Verification found = admin.verify(table, VerifyOptions.DEFAULTS);
        assertThat(found.verdict()).as("%s", found).isEqualTo(Verdict.EQUAL);
    }

    /** How many records the cursors' topic has. */
    long cursorRecords() {
        long[] count = {0};
        readIfPresent(new RowTopics(name, 8).cursors(), record -> count[0]++);
        return count[0];
    }

    /** Compares a table's topic with {@code /changes} from its start, signatures and expiry times aside. */
    public Audit audit(String table) throws IOException, InterruptedException {
        Checkpoint checkpoint = checkpoint(table);
        List<UUID> published = new ArrayList<>();
        read(checkpoint.target().topic(), record -> {
            if (record.key().equals("s.d." + table)) {
                published.add(fingerprint(record.value()));
            }
        });
        if (service == null) {
            service = QueryService.start(Config.load(folder.resolve("deltafeed.yaml")));
        }
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + port + "/delta-sharing/shares/s/schemas/d/tables/" + table
                                + "/changes?includeHistoricalMetadata=true&includeHistoricalProtocol=true&startingVersion="
                                + checkpoint.lines().start()))
                .header("Authorization", "Bearer " + TOKEN)
                .header(
                        "delta-sharing-capabilities",
                        "responseformat=" + checkpoint.target().format()
                                + ";readerfeatures=deletionvectors,columnmapping,typewidening,varianttype,variantshredding,variantshredding-preview")
                .build();
        try (Stream<String> lines =
                http.send(request, HttpResponse.BodyHandlers.ofLines()).body()) {
            return Audit.of(lines.map(Deployment::fingerprint).toList(), published);
        }
    }

    @Override
    public void close() {
        processes.forEach(DeltafeedProcess::close);
        if (admin != null) {
            admin.close();
        }
        if (service != null) {
            service.close();
        }
    }

    private String[] withConfig(Map<String, String> changedKafka, String... options) {
        Path file = write("publisher-" + processes.size() + ".yaml", changedKafka);
        return Stream.concat(Stream.of("--config", file.toString()), Stream.of(options))
                .toArray(String[]::new);
    }

    private DeltafeedProcess start(DeltafeedProcess.Launcher launcher, String... options) {
        DeltafeedProcess process = launcher.start(
                Stream.concat(Stream.of("publish"), Stream.of(options)).toArray(String[]::new));
        processes.add(process);
        return process;
    }

    private static UUID fingerprint(String line) {
        return UUID.nameUUIDFromBytes(
                SIGNATURE_OR_EXPIRY.matcher(line).replaceAll("").getBytes(UTF_8));
    }
}
