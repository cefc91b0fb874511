package io.deltafeed.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.broker.Loopback;
import io.deltafeed.cli.Commands;
import io.deltafeed.cli.Guide;
import io.deltafeed.config.Config;
import io.deltafeed.config.PublisherConfig;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.rows.RowTopics;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Launcher;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.ReleasedJar;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/**
 * Follows docs/upgrading.md with this build and the release that {@code -Drelease} names. Its name keeps it out of the
 * ordinary build, because it builds that release.
 */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class RollbackRun {
    private static final String PAGE = "upgrading.md";
    private static final String RELEASE = System.getProperty("release", "2d26edb");
    private static final boolean IS_FIRST_RELEASE = RELEASE.equals("2d26edb");
    private static final Map<String, Object> KEYED = Map.of("rows", Map.of("keys", List.of("id")));
    private static final String TIMES = "\"ts_ms\":\\d+";
    private static final String REFUSAL =
            Guide.section(PAGE, "Two releases side by side").block("text");

    @AutoClose
    static EmbeddedBroker broker;

    @TempDir
    Path folder;

    private final Map<String, RandomTable> tables = new TreeMap<>();
    private Deployment deployment;
    private Launcher older;
    private Launcher newer;

    @BeforeAll
    static void startKafka(@TempDir Path data) {
        broker = EmbeddedBroker.start(data);
    }

    @BeforeEach
    void prepare() throws Exception {
        deployment = new Deployment(folder, broker);
        older = DeltafeedProcess.in(folder).jar(ReleasedJar.of(RELEASE));
        newer = DeltafeedProcess.in(folder);
    }

    @AfterEach
    void stopPublishers() {
        deployment.close();
    }

    @Test
    void anUpgradeAndTheWayBackLoseAndRepeatNothing() throws Exception {
        Map<String, Object> orders = add("orders", KEYED);
        Path file = deployment.save("");
        String oldFile = Files.readString(file);
        upgrade();

        // The new release leaves a half-sent version and snapshot, and each kind of record that the old release never
        // wrote.
        orders.put(
                "publish",
                Map.of("rows", Map.of("keys", List.of("id"), "progressTopic", "ends", "maxRowsPerSecond", 200)));
        deployment.add(
                "late",
                tables.get("orders").root(),
                Map.of("from", "snapshot", "rows", Map.of("maxRowsPerSecond", 200)));
        deployment.add("paused", tables.get("orders").root(), Map.of("paused", true));
        new RandomTable(folder.resolve("lake/found"), 1).append(1);
        Files.writeString(
                file,
                Files.readString(deployment.save(""))
                        .replace(
                                "schemas: [",
                                "schemas: [{name: e, discover: {location: lake, defaults: {publish: {from: latest}}}}, "));
        long large = tables.get("orders").append(3000);
        try (DeltafeedProcess publisher = newer.start("publish")) {
            Deployment.await().until(() -> halfSent().size() == 2);
            publisher.terminate();
        }
        assertThat(halfSent()).containsExactlyInAnyOrder("s.d.orders", "s.d.late");
        assertThat(older.run("publish", "--once")).matches(result -> result.status() == 2);

        List<String[]> finishing = Guide.section(PAGE, "Roll back").commands();
        succeed(newer, finishing.get(0));
        long reached = Long.parseLong(Pattern.compile("s.d.orders \\(rows\\) +\\w+ +(\\d+)")
                .matcher(succeed(newer, finishing.get(1)))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
        assertThat(reached).isEqualTo(large);
        assertThat(halfSent()).isEmpty();
        assertThat(cursors()).containsKeys("/tally/s.d.orders", "/schema/s.d.orders");
        assertThat(cursors().keySet()).anyMatch(key -> key.startsWith("/listing/"));

        Files.writeString(file, oldFile);
        tables.get("orders").append(5);
        Result refused = older.run("publish", "--once");
        assertThat(refused.status()).isOne();
        assertThat(refused.err()).contains(REFUSAL);
        assertThat(deployment.audit("orders")).matches(Audit::isExact);
        assertThat(succeed(older, "status")).contains(REFUSAL);
        assertThat(succeed(older, "checkpoint", "show")).contains("s.d.orders");

        List<String[]> back =
                Guide.section(PAGE, "To 710e6b3").replace("43", reached + 1).commands();
        if (IS_FIRST_RELEASE) {
            assertThat(older.run(back.get(0)))
                    .matches(result -> result.status() == 1 && result.err().contains(REFUSAL));
            startAgainUnderAnotherName();
        } else {
            assertThat(succeed(older, back.get(0))).contains("There is no cursor to compare with");
            try (DeltafeedProcess publisher = older.start(back.get(1))) {
                deployment.awaitVersions(commitToEach(), publisher);
                publisher.terminate();
            }
        }
        assertExact();

        commitToEach();
        succeed(newer, "publish", "--once");
        assertExact();
    }

    @Test
    void aWrongVersionRepeatsOrSkipsAndASnapshotGivesTheTable() throws Exception {
        assumeTrue(!IS_FIRST_RELEASE, "That release cannot move such rows");
        List.of("low", "high", "orders").forEach(name -> add(name, KEYED));
        deployment.save("");
        succeed(newer, "publish", "--once");
        long reached = tables.get("orders").latestVersion();
        tables.values().forEach(table -> table.overwriteAll(10));

        Guide back = Guide.section(PAGE, "To 710e6b3");
        Map.of("low", reached, "high", reached + 2, "orders", "snapshot")
                .forEach((name, to) -> succeed(
                        older,
                        back.replace("orders", name)
                                .replace("43", to)
                                .commands()
                                .get(0)));
        try (DeltafeedProcess publisher = older.start(back.commands().get(1))) {
            deployment.awaitVersions(commitToEach(), publisher);
        }

        assertThat(RowAudit.of(tables.get("low"), deployment, "low").repeated()).isPositive();
        assertThat(RowAudit.of(tables.get("high"), deployment, "high").lost()).isPositive();
        deployment.verify("orders");
    }

    @Test
    void tablesPassBetweenTheReleasesExactlyOrStop() throws Exception {
        IntStream.range(0, 8).forEach(number -> add("t" + number, KEYED));
        Path file = deployment.save("");
        try (DeltafeedProcess old = older.start("publish")) {
            deployment.awaitVersions(commitToEach(), old);
            try (DeltafeedProcess joined = newer.start("publish")) {
                commitUntil(() -> !rewritten().isEmpty());
                deployment.awaitVersions(commitToEach(), joined);
                assertThat(rewritten()).hasSizeLessThan(tables.size());
                joined.terminate();
            }

            commitUntil(() -> old.err().contains(REFUSAL));
            Map<String, Long> latest = commitToEach();
            Deployment.await()
                    .until(() ->
                            tables.keySet().stream().allMatch(name -> deployment.version(name) == latest.get(name)));
            for (String name : rewritten()) {
                old.awaitOutput(name + " \\(rows\\) stopped.*" + REFUSAL);
            }

            String accepted = Files.readString(file);
            Files.writeString(file, accepted.replace("\"publish\":{", "\"publish\":{\"paused\":true,"));
            old.awaitOutput("'paused' is not");
            Files.writeString(file, accepted);

            try (DeltafeedProcess successor = newer.start("publish")) {
                successor.awaitOutput("This publisher owns");
                commitToEach();
                old.kill();
                deployment.awaitVersions(commitToEach(), successor);
            }
        }
        assertExact();
    }

    @Test
    void linesThatWereOffAreSkipped() throws Exception {
        Map<String, Object> rows = Map.of("keys", List.of("id"), "columns", List.of("id"));
        add("orders", Map.of("rows", rows));
        deployment.save("");
        succeed(older, "publish", "--once");
        long skipped = tables.get("orders").append(1);
        succeed(newer, "publish", "--once");
        long latest = tables.get("orders").append(1);

        try (DeltafeedProcess publisher = older.start("publish")) {
            Deployment.await().until(() -> deployment.version("orders") == latest);
            assertThat(publisher.terminate().err().contains("skip versions " + skipped))
                    .isEqualTo(!IS_FIRST_RELEASE);
        }

        List<Long> versions = new ArrayList<>();
        deployment.read(
                deployment.checkpoint("orders").target().topic(),
                line -> versions.add(
                        Json.MAPPER.readTree(line.value()).at("/file/version").asLong(-1)));
        assertThat(versions).contains(skipped - 1, latest).doesNotContain(skipped);
    }

    @Test
    void aPositionFileGoesOnOrIsRefused() throws IOException {
        if (IS_FIRST_RELEASE) {
            assertThat(older.run("changes", "orders").status()).isEqualTo(2);
            return;
        }
        RandomTable table = new RandomTable(folder.resolve("orders"), 1);
        long unpaired = table.append(20_000);
        long paired = table.rewriteAll();
        Path position = folder.resolve("position");
        String[] firstJob = changes(table, position, "--from", "" + unpaired, "--to", "" + unpaired);
        Commands.runUntilInsideAVersion(position, (Object[]) firstJob);
        String halfWay = Files.readString(position);
        String rest = succeed(older, firstJob).replaceAll(TIMES, "");
        Files.writeString(position, halfWay);
        assertThat(rest).isNotEmpty().isEqualTo(succeed(newer, firstJob).replaceAll(TIMES, ""));

        Files.delete(position);
        String[] job = changes(table, position, "--from", "" + paired);
        Commands.runUntilInsideAVersion(position, (Object[]) job);
        String inside = Files.readString(position);
        Result refused = older.run(job);
        assertThat(refused.status()).isOne();
        assertThat(refused.err()).contains("has format 2");
        assertThat(refused.out()).isEmpty();
        assertThat(position).hasContent(inside);

        succeed(newer, job);
        long next = table.append(3);
        assertThat(succeed(older, job).lines()).hasSize(3).allMatch(event -> event.contains("\"version\":" + next));
    }

    @Test
    void aPageTokenOfTheOtherReleaseIsRefused() throws IOException {
        assumeTrue(!IS_FIRST_RELEASE, "That release has no /rows");
        add("orders", Map.of()).putAll(Map.of("keys", List.of("id"), "accessModes", List.of("rows")));
        RandomTable table = tables.get("orders");
        long version = table.overwriteAll(10);
        String file = Files.readString(deployment.save(""));
        int oldPort = Loopback.freePort();
        int newPort = Config.load(folder.resolve("deltafeed.yaml")).server().port();
        Files.writeString(folder.resolve("old.yaml"), file.replace("port: " + newPort, "port: " + oldPort));

        try (DeltafeedProcess oldServer = older.start("serve", "--config", "old.yaml");
                DeltafeedProcess newServer = newer.start("serve")) {
            oldServer.awaitOutput(":" + oldPort);
            newServer.awaitOutput(":" + newPort);

            assertThat(twoPages(version, newPort, newPort))
                    .hasSameSizeAs(table.changesAt(version))
                    .doesNotHaveDuplicates();
            assertThatThrownBy(() -> twoPages(version, oldPort, newPort)).hasMessageContaining("code: 400");
            assertThatThrownBy(() -> twoPages(version, newPort, oldPort)).hasMessageContaining("code: 400");
        }
    }

    /** The first page from one server, and the rest of the version from the other. */
    private static List<String> twoPages(long version, int firstPort, int secondPort) throws IOException {
        String range = "startingVersion=%d&endingVersion=%d".formatted(version, version);
        List<String> first = rows(firstPort, range + "&maxRows=1");
        String token = Json.MAPPER
                .readTree(first.get(1))
                .requiredAt("/end/nextPageToken")
                .asString();
        return Stream.concat(first.stream(), rows(secondPort, range + "&pageToken=" + token).stream())
                .filter(line -> line.contains("\"op\""))
                .map(event -> event.replaceAll(TIMES, ""))
                .toList();
    }

    private static List<String> rows(int port, String query) throws IOException {
        URLConnection request = URI.create(
                        "http://127.0.0.1:" + port + "/delta-sharing/shares/s/schemas/d/tables/orders/rows?" + query)
                .toURL()
                .openConnection();
        request.setRequestProperty("Authorization", "Bearer " + Deployment.TOKEN);
        try (InputStream answer = request.getInputStream()) {
            return new String(answer.readAllBytes(), UTF_8).lines().toList();
        }
    }

    private static String[] changes(RandomTable table, Path position, String... range) {
        return Stream.concat(
                        Stream.of("changes", "" + table.root(), "--keys", "id", "--position-file", "" + position),
                        Stream.of(range))
                .toArray(String[]::new);
    }

    private void upgrade() throws Exception {
        List<String[]> steps = Guide.section(PAGE, "Upgrade").commands();
        try (DeltafeedProcess publisher = older.start("publish")) {
            deployment.awaitVersions(commitToEach(), publisher);
            succeed(newer, steps.get(0));
            publisher.terminate();
        }
        try (DeltafeedProcess publisher = newer.start(steps.get(1))) {
            // No commit has come, so the takeover alone rewrites the cursor.
            Deployment.await().until(() -> !rewritten().isEmpty());
            deployment.awaitVersions(commitToEach(), publisher);
            succeed(newer, steps.get(2));
            publisher.terminate();
        }
    }

    private void startAgainUnderAnotherName() {
        Map<String, Map<String, String>> settings =
                new Yaml().load(Guide.section(PAGE, "To 2d26edb").block("yaml"));
        String oldTopic = deployment.rowsTopic("orders");
        deployment.close();
        deployment = new Deployment(folder, broker);
        deployment.name = settings.get("publisher").get("name");
        deployment.add("orders", tables.get("orders").root(), KEYED);
        deployment.save("");
        succeed(older, "publish", "--once");
        assertThat(deployment.rowsTopic("orders")).isNotEqualTo(oldTopic);
    }

    private Map<String, Object> add(String name, Map<String, Object> publish) {
        RandomTable table = new RandomTable(folder.resolve(name), tables.size());
        table.append(20);
        tables.put(name, table);
        return deployment.add(name, table.root(), publish);
    }

    private Map<String, Long> commitToEach() {
        Map<String, Long> versions = new HashMap<>();
        tables.forEach((name, table) -> versions.put(name, table.change(10)));
        return versions;
    }

    /** Tables change all the while, so that a handover meets open transactions. */
    private void commitUntil(Callable<Boolean> condition) {
        Deployment.await().pollInterval(Duration.ofMillis(400)).until(() -> {
            commitToEach();
            return condition.call();
        });
    }

    private void assertExact() throws Exception {
        for (String name : tables.keySet()) {
            assertThat(deployment.audit(name)).as("lines of " + name).matches(Audit::isExact);
            assertThat(RowAudit.of(tables.get(name), deployment, name))
                    .as("rows of " + name)
                    .matches(Audit::isExact);
        }
    }

    /** The tables whose cursors this build has written. */
    private List<String> rewritten() {
        Map<String, String> cursors = cursors();
        return tables.keySet().stream()
                .filter(name -> cursors.get("s.d." + name).contains("\"format\":2"))
                .toList();
    }

    private List<String> halfSent() {
        Map<String, String> cursors = cursors();
        cursors.values().removeIf(cursor -> cursor == null || !cursor.matches(".*\"offset\":[1-9].*"));
        return List.copyOf(cursors.keySet());
    }

    private Map<String, String> cursors() {
        PublisherConfig publisher =
                Config.load(folder.resolve("deltafeed.yaml")).publisher();
        Map<String, String> latest = new HashMap<>();
        String topic = new RowTopics(publisher.name(), publisher.checkpointPartitions()).cursors();
        deployment.read(topic, record -> latest.put(record.key(), record.value()));
        return latest;
    }

    private static String succeed(Launcher release, String... command) {
        Result result = release.run(command);
        assertThat(result.status()).as(result::toString).isZero();
        return result.out();
    }
}
