package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.config.Config;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.CatchUp;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.State;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.LogLines;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What {@code status}, {@code check} and {@code checkpoint} tell an operator about positions in Kafka. */
@Tag("slow")
class OperatorCommandsTest {
    @AutoClose
    static EmbeddedBroker broker;

    private final Map<String, Object> rows = new HashMap<>(Map.of("keys", List.of("id")));

    @TempDir
    Path folder;

    @AutoClose
    Deployment deployment;

    private Path file;

    @BeforeAll
    static void startBroker(@TempDir Path data) {
        broker = EmbeddedBroker.start(data);
    }

    @BeforeEach
    void create() {
        deployment = new Deployment(folder, broker);
        deployment.kafka.put("heartbeat.interval.ms", "200");
    }

    @Test
    void aChangeOfKeysIsForeseenByCheckAndAcceptedByAMoveToCurrent() {
        RandomTable table = table("t", Map.of("rows", rows));
        table.append(2);
        assertThat(once()).isEmpty();
        assertThat(run("checkpoint move t --to current --only rows").err()).contains("only rows whose settings");

        rows.put("keys", List.of("id", "region"));
        table.append(1);
        save();

        Result check = run("check");
        assertThat(check.status()).isOne();
        assertThat(check.out())
                .startsWith(
                        "FAIL  s.d.t: POSITION_UNSAFE: The setting rows.keys has changed from [id] to [id, region].");
        assertThat(run("status").out()).containsPattern("s.d.t \\(rows\\) +stopped");
        assertThat(run("checkpoint move t --to current --yes").out())
                .contains("Rows: start with the changes of version 3. No change is repeated or skipped.")
                .doesNotContain("Warning");
        assertThat(once()).isEmpty();
        assertThat(run("tail t --rows").out()).hasLineCount(6);
    }

    @Test
    void aMoveOfRowsSaysWhatItRepeatsAndWarnsOfFilesThatAreGone() throws IOException {
        RandomTable table = table("t", Map.of("rows", rows));
        table.append(2);
        table.append(2);
        assertThat(once()).isEmpty();
        deleteFilesOf(table, 2);
        table.append(2);

        assertThat(run("checkpoint move t --to 2 --only rows").out())
                .startsWith("Rows: start with the changes of version 2. Repeated: versions 2 to 3.")
                .contains("Warning: A data file of version 2 is gone", "Nothing has changed");
        assertThat(run("checkpoint move t --to latest --only rows").out())
                .contains("Skipped: version 4.")
                .doesNotContain("Warning");

        deleteFilesOf(table, 4);
        assertThat(once()).map(FeedStatus::part).containsExactly(Part.ROWS);
        assertThat(run("checkpoint move t --to current").out())
                .contains("Warning: The rows stay stopped (FILE_MISSING)");
    }

    @Test
    void rowsAreMovedToASnapshotBeforeTheFileHasThem() {
        Map<String, Object> publish = new HashMap<>();
        RandomTable table = table("t", publish);
        table.change(20);
        assertThat(once()).isEmpty();

        assertThat(run("checkpoint move t --to snapshot --only rows --yes").out())
                .contains("Once you add them, they start with a snapshot of version 2.", "Moved.");
        publish.put("rows", rows);

        assertThat(once()).isEmpty();
        assertThat(run("tail t --rows --json").out().lines())
                .hasSize(table.rows().size())
                .allMatch(event -> event.contains("\"op\":\"r\""));
    }

    @Test
    void severalTablesMoveTogetherWithoutAWarningAboutTheirNeighbours() {
        List<String> names =
                IntStream.range(0, 12).mapToObj(number -> "t" + number).toList();
        List<RandomTable> tables =
                names.stream().map(name -> table(name, new HashMap<>())).toList();
        save();
        try (LogLines log = new LogLines();
                Publisher running = Publisher.start(Config.load(file))) {
            awaitAllAt(running, 12, 1);
            assertThat(run("checkpoint move t0 nope --to 1 --yes").status()).isEqualTo(2);
            assertThat(deployment.checkpoint("t0").lines().epoch()).isZero();

            Result moved = run("checkpoint move t0 t1 t2 t3 t4 s.d.t0 --to 1 --yes");
            tables.forEach(table -> table.append(1));
            awaitAllAt(running, 12, 2);

            assertThat(moved.out())
                    .startsWith("s.d.t0\n  Lines: start with the changes of version 1. Repeated: version 1.")
                    .containsOnlyOnce("Moved s.d.t0.")
                    .contains("Moved s.d.t4.");
            assertThat(names)
                    .map(name -> deployment.checkpoint(name).lines().epoch())
                    .filteredOn(epoch -> epoch == 1)
                    .hasSize(5);
            assertThat(log.containing("retrying")).isEmpty();
        }
    }

    @Test
    void withoutAPublisherAReplacedTableIsStoppedAndItsLagUnknown() throws IOException {
        table("t", Map.of("rows", rows));
        assertThat(once()).isEmpty();
        Files.move(folder.resolve("t"), folder.resolve("dropped"));
        new RandomTable(folder.resolve("t"), 1).append(5);

        assertThat(run("status").out())
                .containsPattern("s.d.t +stopped +1 +1 +unknown")
                .containsPattern("s.d.t \\(rows\\) +stopped +1 +1 +unknown")
                .contains("s.d.t: TABLE_REPLACED: ", "1 table: 1 stopped. No publisher is running.");
    }

    @Test
    void aFeedThatWasTurnedOnLateIsNamedByItsFirstVersion() {
        TestLog late = new TestLog(folder.resolve("late"));
        late.commit(TestLog.protocol(), TestLog.metadata("id", Map.of()));
        late.commit(TestLog.action("commitInfo", Map.of()));
        late.commit(TestLog.metadata("id", TestLog.FEED_ON));
        deployment.add("late", late.root(), Map.of("from", 0));
        save();

        assertThat(run("check").out())
                .contains(
                        "FAIL  s.d.late: FEED_OFF",
                        "set 'from: earliest'",
                        "warn  s.d.late: The change data feed is on from version 2")
                .doesNotContain("ALTER TABLE");
        assertThat(run("checkpoint move late --to 1").err())
                .contains("It is on from version 2", "move s.d.late --to earliest")
                .doesNotContain("ALTER TABLE");
        assertThat(run("checkpoint move late --to earliest --yes").status()).isZero();
        assertThat(once()).isEmpty();
    }

    /** The real timeouts of 100 tables, twelve at a time, would add up to minutes, and name each table's own path. */
    @Test
    void aSilentStoreIsNamedOnceForAllItsTablesAndListings() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 200, InetAddress.getLoopbackAddress())) {
            IntStream.range(0, 100).forEach(number -> deployment.add("t" + number, "s3://lake/t" + number, Map.of()));
            table("local", new HashMap<>());
            file = deployment.save(
                    "storage: [{prefix: 's3://', endpoint: 'http://127.0.0.1:%d', region: r, accessKey: a, secretKey: b}]"
                            .formatted(silent.getLocalPort()));
            Files.writeString(
                    file,
                    Files.readString(file)
                            .replace(
                                    "schemas: [",
                                    "schemas: [{name: found, discover: {location: 's3://lake/', defaults: {publish: {}}}}, "));

            Result status = run("status");

            assertThat(status.out())
                    .containsOnlyOnce("STORAGE_UNAVAILABLE")
                    .contains(
                            "and 96 more: STORAGE_UNAVAILABLE: The store s3://lake has not answered",
                            "101 tables: 100 retrying, 1 starting.")
                    .containsPattern("s.found: .* has not answered");
            assertThat(status.status()).as("tables may be missing").isOne();
        }
    }

    private RandomTable table(String name, Map<String, Object> publish) {
        RandomTable table = new RandomTable(folder.resolve(name), 0);
        table.append(3);
        deployment.add(name, table.root(), publish);
        return table;
    }

    private void save() {
        file = deployment.save("");
    }

    private List<FeedStatus> once() {
        save();
        try (Publisher publisher = Publisher.start(Config.load(file))) {
            return Deployment.await()
                    .until(publisher.catchUp()::poll, CatchUp.Progress::isFinished)
                    .failed();
        }
    }

    private Result run(String command) {
        return Commands.run(Stream.concat(Stream.of(command.split(" ")), Stream.of("-c", file))
                .toArray());
    }

    private static void awaitAllAt(Publisher running, int tables, long version) {
        Deployment.await()
                .untilAsserted(() -> assertThat(running.statuses())
                        .hasSize(tables)
                        .allMatch(status -> status.state() == State.CURRENT && status.version() == version));
    }

    private static void deleteFilesOf(RandomTable table, long version) throws IOException {
        for (String action : Files.readAllLines(new TestLog(table.root()).file(version))) {
            JsonNode path = Json.MAPPER.readTree(action).at("/add/path");
            if (path.isString()) {
                Files.delete(table.root().resolve(path.asString()));
            }
        }
    }
}
