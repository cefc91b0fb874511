package io.deltafeed.demo;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.broker.Loopback;
import io.deltafeed.config.Config;
import io.deltafeed.config.ConfigReloader;
import io.deltafeed.console.CommandsInLog;
import io.deltafeed.console.FileErrors;
import io.deltafeed.console.VerificationText;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.SigningKey;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.OfferedCommands;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Problem;
import io.deltafeed.publisher.verify.VerifyOptions;
import io.deltafeed.sample.LocalSampleFolder;
import io.deltafeed.sample.SampleArchive;
import io.deltafeed.sample.SampleTable;
import io.deltafeed.server.QueryService;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.LoggerFactory;

/** A broker, two sample tables, both services and a consumer, on free loopback ports and in a temporary folder. */
public final class Demo implements AutoCloseable {
    /** The table whose snapshot is slowed down, so that its progress can be watched. */
    public static final String ARCHIVE = "shop.default.archive";

    private static final int ARCHIVE_ROWS = 2000;
    private static final int ARCHIVE_ROWS_PER_SECOND = 100;
    private static final String ORDERS = "shop.default.orders";
    private static final String LINES_TOPIC = "demo." + ORDERS;
    private static final String ROWS_TOPIC = LINES_TOPIC + ".rows";

    /** The last that was started comes first. */
    private final Deque<AutoCloseable> running;

    private final String token = SigningKey.randomSecret().value();
    private final Map<String, Long> receivedByTopic = new HashMap<>();
    private final Path configFile;
    private final SampleTable table;
    private final String brokerAddress;
    private final Config config;
    private final Publisher publisher;
    private final Consumer<String, String> consumer;
    private final AtomicBoolean isOwnEditPending = new AtomicBoolean();
    private volatile boolean isEdited;
    private volatile Config inForce;

    private Demo(Deque<AutoCloseable> running) throws IOException {
        this.running = running;
        Path folder = Files.createTempDirectory("deltafeed-demo-");
        running.push(() -> Utils.delete(folder.toFile()));
        table = SampleTable.open(new LocalSampleFolder(folder.resolve("orders")));
        brokerAddress = own(EmbeddedBroker.start(folder.resolve("kafka"))).bootstrapServers();

        configFile = Files.writeString(folder.resolve("deltafeed.yaml"), configuration(token, brokerAddress));
        config = Config.load(configFile);
        inForce = config;
        OfferedCommands commands = new OfferedCommands(config, configFile);
        own(CommandsInLog.completeWith(commands));
        publisher = own(Publisher.start(config, config.publisher().port(), commands));
        QueryService service = own(QueryService.start(config));
        own(ConfigReloader.watch(
                configFile,
                config,
                changed -> {
                    inForce = changed;
                    service.reload(changed);
                    if (!isOwnEditPending.getAndSet(false)) {
                        isEdited = true;
                    }
                    publisher.reload(changed);
                },
                rejection -> {
                    service.showRejection(rejection);
                    publisher.showRejection(rejection);
                }));
        consumer = own(new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers", brokerAddress,
                        "isolation.level", "read_committed",
                        "auto.offset.reset", "earliest",
                        "allow.auto.create.topics", "false"),
                new StringDeserializer(),
                new StringDeserializer()));
        consumer.assign(List.of(new TopicPartition(LINES_TOPIC, 0), new TopicPartition(ROWS_TOPIC, 0)));
    }

    public static Demo start() {
        Deque<AutoCloseable> running = new ArrayDeque<>();
        try {
            return new Demo(running);
        } catch (IOException e) {
            closeAll(running);
            throw unwritable(e);
        } catch (RuntimeException e) {
            closeAll(running);
            throw e;
        }
    }

    /** Where each part is, and a command that reads the same changes over HTTP. */
    public String directions() {
        return """
                Table    %s
                Kafka    %s, topics %s and %s
                Status   http://%s:%s/
                Config   %s (edit it, and both services follow)

                The same changes over HTTP, as lines and as rows:
                  curl -H 'Authorization: Bearer %s' '%s/shares/shop/schemas/default/tables/orders/changes?startingVersion=0'
                  curl -H 'Authorization: Bearer %8$s' '%9$s/shares/shop/schemas/default/tables/orders/rows?startingVersion=0'
                """.formatted(
                        configFile.resolveSibling("orders"),
                        brokerAddress,
                        LINES_TOPIC,
                        ROWS_TOPIC,
                        Loopback.HOST,
                        config.publisher().port(),
                        configFile,
                        token,
                        config.server().endpointUrl());
    }

    /** Changes the table, and returns its new version. */
    public long commit() {
        return table.commit();
    }

    /**
     * Whether the lines and the rows of every version of the orders have been polled. Fails if the publisher has
     * given up. Once the user has edited the configuration there is nothing to wait for: the edit may well stop or
     * remove the table.
     */
    public boolean isCaughtUp() {
        if (isEdited) {
            return true;
        }
        List<FeedStatus> statuses = statusesOf(ORDERS);
        for (FeedStatus status : statuses) {
            Problem problem = status.problem();
            if (problem != null && !problem.passing()) {
                throw ErrorCode.valueOf(problem.code()).error("The demo's table has stopped. " + problem.message());
            }
        }
        return statuses.size() == Part.values().length
                && statuses.stream()
                        .allMatch(status -> Objects.equals(status.version(), table.version())
                                && receivedByTopic.getOrDefault(status.topic(), 0L)
                                        >= Objects.requireNonNull(status.records()));
    }

    /** Writes the archive, and adds it to the configuration as an operator would. Returns what to tell the user. */
    public String startBackfill() {
        String entry = """
                - name: archive
                  location: archive
                  keys: [id]
                  publish:
                    from: snapshot
                    rows: {maxRowsPerSecond: %s}
                """.formatted(ARCHIVE_ROWS_PER_SECOND).indent(10);
        isOwnEditPending.set(true);
        try {
            SampleArchive.write(new LocalSampleFolder(configFile.resolveSibling("archive")), ARCHIVE_ROWS);
            Files.writeString(configFile, entry, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw unwritable(e);
        }
        return String.format(
                Locale.ROOT,
                "A second table, %s, is being backfilled: %,d rows, limited to %d a second. Watch it here or on the status page.",
                ARCHIVE,
                ARCHIVE_ROWS,
                ARCHIVE_ROWS_PER_SECOND);
    }

    /** The status of the archive's rows. Empty until the publisher has taken them, and if the user has removed them. */
    public Optional<FeedStatus> backfill() {
        return statusesOf(ARCHIVE).stream()
                .filter(status -> status.part() == Part.ROWS)
                .findFirst();
    }

    /** Compares the archive's topics with the archive, and gives the command for that with what it prints. */
    public String verifyArchive() {
        StringWriter text = new StringWriter();
        try (PublisherAdmin admin = new PublisherAdmin(inForce);
                PrintWriter out = new PrintWriter(text)) {
            out.println("$ " + new OfferedCommands(inForce, configFile).withConfig("deltafeed verify " + ARCHIVE));
            VerificationText.print(admin.verify(ARCHIVE, VerifyOptions.DEFAULTS), out);
        }
        return text.toString();
    }

    private List<FeedStatus> statusesOf(String tableName) {
        return publisher.statuses().stream()
                .filter(status -> status.table().equals(tableName))
                .toList();
    }

    /** The records of both topics that arrive within that time; it returns as soon as there are any. */
    public Iterable<ConsumerRecord<String, String>> poll(Duration limit) {
        var records = consumer.poll(limit);
        records.forEach(record -> receivedByTopic.merge(record.topic(), 1L, Long::sum));
        return records;
    }

    @Override
    public void close() {
        closeAll(running);
    }

    /** The publisher has a name of its own, so that a user can try theirs on this broker. */
    private static String configuration(String token, String brokerAddress) {
        return """
                port: %s
                signingKey: "%s"
                authorization: {bearerToken: "%s"}
                kafka: {bootstrap.servers: "%s"}
                publisher: {name: demo, port: %s, checkpointPartitions: 1}
                shares:
                  - name: shop
                    schemas:
                      - name: default
                        tables:
                          - name: orders
                            location: orders
                            historyShared: true
                            accessModes: [url, rows]
                            keys: [id]
                            publish:
                              paused: false
                              rows: {}
                """.formatted(
                Loopback.freePort(), SigningKey.randomSecret().value(), token, brokerAddress, Loopback.freePort());
    }

    private static DeltafeedException unwritable(IOException cause) {
        return ErrorCode.STORAGE_DENIED.error(
                "The demo cannot write to the temporary folder. " + FileErrors.describe(cause)
                        + ". Choose another with JAVA_OPTS=-Djava.io.tmpdir=FOLDER.",
                cause);
    }

    private <T extends AutoCloseable> T own(T part) {
        running.push(part);
        return part;
    }

    private static void closeAll(Deque<AutoCloseable> running) {
        while (!running.isEmpty()) {
            try {
                running.pop().close();
            } catch (Exception e) {
                LoggerFactory.getLogger(Demo.class).warn("A part of the demo did not stop cleanly", e);
            }
        }
    }
}
