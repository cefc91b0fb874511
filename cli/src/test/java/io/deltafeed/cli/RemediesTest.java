package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.config.Config;
import io.deltafeed.core.Json;
import io.deltafeed.log.Anchor;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.Problem;
import io.deltafeed.publisher.status.State;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.RowTarget;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestCheckpoint;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Stops one table for each cause whose remedy is a deltafeed command. Then it takes the command from the message, runs
 * it while the publisher runs, and sees that the table goes on. The tables share each step, which saves restarts.
 */
@Tag("slow")
class RemediesTest {
    private static final Pattern COMMAND =
            Pattern.compile("deltafeed (checkpoint (?:move|reset) \\S*\\w(?: --to \\w+)?(?: --only (?:lines|rows))?)");
    private static final String CHECKPOINTS = "deltafeed.checkpoints";
    private static final String CURSORS = "deltafeed.rows1-cursors-changelog";

    @TempDir
    static Path folder;

    private static EmbeddedBroker broker;
    private static Admin kafka;
    private static Producer<String, String> producer;
    private static Publisher running;

    private final List<Table> tables = new ArrayList<>();

    private interface Step {
        void on(Table table) throws Exception;
    }

    @BeforeAll
    static void startKafka() {
        broker = EmbeddedBroker.start(folder.resolve("kafka"));
        Map<String, Object> client = Map.of("bootstrap.servers", broker.bootstrapServers());
        kafka = Admin.create(client);
        producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
    }

    @AfterAll
    static void stopKafka() {
        if (running != null) {
            running.close();
        }
        producer.close();
        kafka.close();
        broker.close();
    }

    private void stopsOfLines() {
        lines("lost-history", "HISTORY_LOST", "--to snapshot", table -> table.lose(0, 1, 2, 3))
                .fromCorpus();
        lines("missing-commit", "COMMIT_MISSING", "--to snapshot", table -> table.lose(3))
                .fromCorpus();
        lines("corrupt-commit", "LOG_CORRUPT", "--to snapshot", table -> {
                    table.lose();
                    Files.writeString(table.logFile(3), "{\"add\":{\"pa");
                })
                .fromCorpus();
        lines("huge-action", "LIMIT_EXCEEDED", "--to snapshot", table -> {
                    table.lose();
                    Files.writeString(table.logFile(3), TestLog.add("a".repeat(20_000_000)));
                })
                .fromCorpus();
        lines("outside", "PATH_OUTSIDE_TABLE", "--to 3", table -> table.log.commit(TestLog.add("../other/a")));
        lines("bare-remove", "FILE_MISSING", "--to 3", table -> {
            table.log.commit(TestLog.action("remove", Map.of("path", "unknown", "dataChange", true)));
        });
        lines("feed-off", "FEED_OFF", "--to snapshot", table -> {
            table.log.commit(TestLog.metadata("id", Map.of()));
            table.log.commit(TestLog.metadata("id", TestLog.FEED_ON));
        });
        lines("other-topic", "POSITION_UNSAFE", "--to current", table -> table.publish.put("topic", "another"));
        lines("no-topic", "POSITION_UNSAFE", "--to current", table -> delete(table.topic()));
    }

    private void stopsOfRows() {
        rows("garbage-cursor", "POSITION_UNSAFE", "--to snapshot", table -> write(CURSORS, table, "garbage"));
        rows("empty-cursor", "POSITION_UNSAFE", "--to snapshot", table -> write(CURSORS, table, "{}"))
                .movedBeforeTheStart();
        rows("later-cursor", "POSITION_UNSAFE", "--to snapshot", table -> write(CURSORS, table, "{\"format\":99}"));
        rows("no-cursor", "POSITION_UNSAFE", "--to snapshot", table -> write(CURSORS, table, null));
        rows("other-keys", "POSITION_UNSAFE", "--to 2", table -> table.rows.put("keys", List.of("id", "region")));
        rows("more-partitions", "POSITION_UNSAFE", "--to snapshot", table -> {
            kafka.createPartitions(Map.of(table.topic() + ".rows", NewPartitions.increaseTo(2)))
                    .all()
                    .get();
            table.commit();
        });
        rows("vacuumed", "FILE_MISSING", "--to snapshot", table -> table.harmFilesOfACommit(Files::delete));
        rows("damaged", "FILE_CORRUPT", "--to snapshot", table -> {
            table.harmFilesOfACommit(file -> Files.write(file, new byte[(int) Files.size(file)]));
        });
        rows("replaced", "TABLE_REPLACED", "--to snapshot", table -> {
            Files.move(table.root(), folder.resolve("dropped"));
            table.data = new RandomTable(table.root(), 1);
            table.data.append(4);
            table.data.append(4);
            write(CURSORS, table, table.cursor(0));
        });
        rows("rows-lost-history", "HISTORY_LOST", "--to snapshot", table -> {
            String metadata = Files.readAllLines(table.logFile(0)).get(1);
            TestCheckpoint.write(new TestLog(table.root()), 1, TestLog.protocolWith("deletionVectors"), metadata);
            Files.delete(table.logFile(0));
            write(CURSORS, table, table.cursor(0, -1));
        });
        rows("rows-feed-off", "FEED_OFF", "--to snapshot", table -> {
            // The feed is off until version 2, which the lines go on with. The rows are still before version 1.
            List<String> first = Files.readAllLines(table.logFile(0));
            Files.writeString(
                    table.logFile(0), first.get(0) + "\n" + first.get(1).replace("\"true\"", "\"false\""));
            long version = table.commit();
            Files.writeString(table.logFile(version), first.get(1), StandardOpenOption.APPEND);
            write(CURSORS, table, table.cursor(0));
        });
        rows("cursor-ahead", "POSITION_UNSAFE", "--to snapshot", table -> write(CURSORS, table, table.cursor(7)));
        add("garbage-checkpoint", Part.LINES, "CHECKPOINT_CORRUPT", "--to VERSION", true, table -> {
            write(CHECKPOINTS, table, "garbage");
        });
        add("no-checkpoint", Part.LINES, "POSITION_UNSAFE", "--to VERSION", true, table -> {
            write(CHECKPOINTS, table, null);
        });
        add("lines-deleted", Part.LINES, "POSITION_UNSAFE", "reset", true, table -> delete(table.topic()))
                .keepsItsEvents();
        add("start-raised", Part.LINES, "POSITION_UNSAFE", "--to 3", true, table -> {
            table.commit();
            table.settings.put("startVersion", table.commit());
        });
    }

    @TestFactory
    Stream<DynamicTest> theCommandInEachMessageGetsItsTableGoing() throws Exception {
        stopsOfLines();
        stopsOfRows();
        for (Table table : tables) {
            table.create();
        }
        try (Publisher first = Publisher.start(Config.load(configuration()))) {
            var catchUp = first.catchUp();
            assertThat(Deployment.await()
                            .until(catchUp::poll, progress -> progress.isFinished())
                            .failed())
                    .isEmpty();
        }
        for (Table table : tables) {
            table.damage.on(table);
        }
        Path file = configuration();
        List<DynamicTest> tests = new ArrayList<>();
        for (Table table : tables) {
            if (table.movesBeforeTheStart) {
                tests.add(DynamicTest.dynamicTest(table.name + " is moved", () -> {
                    try (PublisherAdmin admin = new PublisherAdmin(Config.load(file))) {
                        table.runRemedy(table.problemAmong(admin.overview().tables()), file);
                    }
                }));
            }
        }
        tests.add(DynamicTest.dynamicTest("the publisher starts", () -> {
            running = Publisher.start(Config.load(file));
            for (Table table : tables) {
                table.problem = table.movesBeforeTheStart ? null : table.awaitStop();
            }
        }));
        for (Table table : tables) {
            if (!table.movesBeforeTheStart) {
                tests.add(
                        DynamicTest.dynamicTest(table.name + " is moved", () -> table.runRemedy(table.problem, file)));
            }
        }
        tables.forEach(table -> tests.add(DynamicTest.dynamicTest(table.name + " goes on", () -> table.goesOn(file))));
        return tests.stream();
    }

    private Table lines(String name, String code, String command, Step damage) {
        return add(name, Part.LINES, code, command, false, damage);
    }

    private Table rows(String name, String code, String command, Step damage) {
        return add(name, Part.ROWS, code, command, true, damage);
    }

    private Table add(String name, Part part, String code, String command, boolean hasRows, Step damage) {
        Table table = new Table(name, part, code, command, hasRows, damage);
        tables.add(table);
        return table;
    }

    private Path configuration() throws IOException {
        return Files.writeString(folder.resolve("deltafeed.yaml"), """
                kafka: {bootstrap.servers: '%s', heartbeat.interval.ms: 200, transaction.timeout.ms: 20000,
                  fetch.max.wait.ms: 20, retry.backoff.ms: 10}
                publisher: {port: 0, checkpointPartitions: 1}
                shares: [{name: s, schemas: [{name: d, tables: %s}]}]
                """.formatted(
                        broker.bootstrapServers(),
                        Json.MAPPER.writeValueAsString(
                                tables.stream().map(table -> table.settings).toList())));
    }

    private static void write(String topic, Table table, String value) throws Exception {
        producer.send(new ProducerRecord<>(topic, "s.d." + table.name, value)).get();
    }

    private static void delete(String topic) throws Exception {
        kafka.deleteTopics(List.of(topic)).all().get();
    }

    private static String idOf(String topic) throws Exception {
        return kafka.describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .topicId()
                .toString();
    }

    private interface FileStep {
        void on(Path file) throws IOException;
    }

    /** A table that is published up to version 1, and then stopped. */
    private static final class Table {
        private static final int CORPUS_VERSION = 11;

        final String name;
        final Part part;
        final String code;
        final String command;
        final boolean hasRows;
        final Step damage;
        final Map<String, Object> rows = new HashMap<>(Map.of("keys", List.of("id")));
        final Map<String, Object> publish = new HashMap<>(Map.of("urls", "location"));
        final Map<String, Object> settings = new HashMap<>();
        boolean isFromCorpus;
        boolean movesBeforeTheStart;
        boolean keepsItsEvents;
        TestLog log;
        RandomTable data;
        Problem problem;

        Table(String name, Part part, String code, String command, boolean hasRows, Step damage) {
            this.name = name;
            this.part = part;
            this.code = code;
            this.command = command;
            this.hasRows = hasRows;
            this.damage = damage;
            settings.putAll(Map.of("name", name, "location", name, "historyShared", true, "publish", publish));
        }

        /** For a remedy that needs a log checkpoint. */
        void fromCorpus() {
            isFromCorpus = true;
        }

        void movedBeforeTheStart() {
            movesBeforeTheStart = true;
        }

        void keepsItsEvents() {
            keepsItsEvents = true;
        }

        Path root() {
            return folder.resolve(name);
        }

        String topic() {
            return "deltafeed.s.d." + name;
        }

        Path logFile(long version) {
            return new TestLog(root()).file(version);
        }

        void create() throws IOException {
            if (isFromCorpus) {
                Path whole = Corpus.unpack("rs-orders", folder.resolve(name + ".whole"));
                Files.createDirectories(logFile(0).getParent());
                for (int version = 0; version <= 1; version++) {
                    Files.copy(new TestLog(whole).file(version), logFile(version));
                }
                return;
            } else if (hasRows) {
                data = new RandomTable(root(), 0);
                publish.put("rows", rows);
            } else {
                log = TestLog.create(root());
            }
            commit();
        }

        long commit() {
            return hasRows ? data.append(3) : log.append(1);
        }

        /** One that is behind the lines, after version 0. */
        String cursor(long epoch) throws Exception {
            return cursor(epoch, 0);
        }

        String cursor(long epoch, long afterVersion) throws Exception {
            RowTarget target = new RowTarget(
                    topic() + ".rows",
                    idOf(topic() + ".rows"),
                    1,
                    List.of("id"),
                    List.of(),
                    "changes",
                    "json",
                    null,
                    null,
                    null);
            return new String(
                    new Cursor(
                                    1,
                                    epoch,
                                    new Anchor(afterVersion, "random-0", null),
                                    null,
                                    null,
                                    target,
                                    null,
                                    null,
                                    null)
                            .toJson(),
                    UTF_8);
        }

        /** The rest of the corpus's table appears, without these commits. */
        void lose(int... versions) throws IOException {
            Files.move(root(), folder.resolve(name + ".begun"));
            Files.move(folder.resolve(name + ".whole/rs-orders"), root());
            for (int version : versions) {
                Files.delete(logFile(version));
            }
        }

        /** Commits rows and then removes them, so that only the changes need their files. */
        void harmFilesOfACommit(FileStep harm) throws IOException {
            long version = commit();
            List<String> paths = Files.readAllLines(logFile(version)).stream()
                    .map(line -> Json.MAPPER.readTree(line).at("/add/path").asString(""))
                    .filter(path -> !path.isEmpty())
                    .toList();
            commit();
            List<String> removes = new ArrayList<>(Files.readAllLines(logFile(version + 1)));
            for (String path : paths) {
                harm.on(root().resolve(path));
                removes.add(TestLog.remove(path));
            }
            Files.write(logFile(version + 1), removes);
        }

        Problem awaitStop() {
            return Deployment.await().until(() -> problemAmong(running.statuses()), Objects::nonNull);
        }

        Problem problemAmong(List<FeedStatus> statuses) {
            return statuses.stream()
                    .filter(status -> status.id().equals(new FeedStatus.Id("s.d." + name, part)))
                    .filter(status -> status.state() == State.STOPPED)
                    .map(FeedStatus::problem)
                    .findFirst()
                    .orElse(null);
        }

        void runRemedy(Problem stop, Path configuration) {
            assertThat(stop.code()).as(stop.message()).isEqualTo(code);
            String told = COMMAND.matcher(stop.message())
                    .results()
                    .map(found -> found.group(1))
                    .filter(found -> found.contains(command))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError("No command with " + command + " in: " + stop.message()));
            String line = told.replace("VERSION", "2") + " --yes --config";

            Result moved = Commands.run(Stream.concat(Arrays.stream(line.split(" ")), Stream.of(configuration))
                    .toArray());

            assertThat(moved.status()).as("%s: %s", told, moved).isZero();
        }

        void goesOn(Path configuration) {
            long version = isFromCorpus ? CORPUS_VERSION : commit();
            Deployment.await()
                    .untilAsserted(() -> assertThat(running.statuses())
                            .filteredOn(status -> status.table().equals("s.d." + name))
                            .hasSize(hasRows ? 2 : 1)
                            .allMatch(status -> status.state() == State.CURRENT && status.version() == version));
            if (hasRows) {
                List<String> events = Commands.run("tail", name, "--rows", "--json", "--config", configuration)
                        .out()
                        .lines()
                        .toList();
                assertThat(events).anyMatch(event -> event.contains("\"version\":" + version + ","));
                if (keepsItsEvents) {
                    assertThat(events).hasSize(data.rows().size());
                }
            }
        }
    }
}
