package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.broker.Loopback;
import io.deltafeed.core.Json;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.FakeRegistry;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.Relay;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * Drives each fault against a real publisher process, and expects the same state on the page, at {@code /status}, in the
 * metrics and from {@code deltafeed status}. The faults share the process, and each is mended before the next.
 */
@Tag("slow")
class TrueStatusTest {
    private static final List<String> TABLES = List.of("plain", "gone", "broken", "avro", "cloud");
    private static final Pattern GAUGE = Pattern.compile(
            "(?m)^deltafeed_publisher_(stopped|retrying|lag_versions|lag_seconds)\\{part=\"(\\w+)\",table=\"s\\.d\\.(\\w+)\"} (\\S+)$");
    private static final int PORT = Loopback.freePort();
    private static final Map<String, RandomTable> DATA = new HashMap<>();

    @TempDir
    static Path folder;

    @AutoClose
    static EmbeddedBroker broker;

    @AutoClose
    static S3Server s3;

    @AutoClose
    static Relay toS3;

    @AutoClose
    static FakeRegistry registry;

    static DeltafeedProcess publisher;
    static Path file;

    /** What {@code deltafeed status} reads, as an operator's own copy would be. */
    static Path copy;

    /** @param lag in versions, or null if it is not known */
    private record Seen(String state, String code, Long lag) {}

    @BeforeAll
    static void start() throws IOException {
        broker = EmbeddedBroker.start(folder.resolve("kafka"));
        s3 = S3Server.start();
        toS3 = new Relay(s3.endpoint());
        registry = new FakeRegistry(null);
        for (String name : TABLES) {
            DATA.put(name, new RandomTable(folder.resolve(name), 0));
            DATA.get(name).append(3);
        }
        String yaml = s3.storageYaml().replace(s3.endpoint().toString(), toS3.url())
                + """
                kafka: {bootstrap.servers: '%s', request.timeout.ms: 3000, heartbeat.interval.ms: 300}
                publisher: {port: %d, checkpointPartitions: 2}
                schemaRegistry: {url: '%s'}
                shares:
                - name: s
                  schemas:
                  - name: d
                    tables:
                    - &table {name: plain, location: plain, keys: [id], publish: {urls: location, rows: {}}}
                    - {<<: *table, name: gone, location: gone}
                    - {<<: *table, name: broken, location: broken}
                    - {<<: *table, name: avro, location: avro, publish: {urls: location, rows: {format: avro}}}
                    - {<<: *table, name: cloud, location: '%s'}
                """.formatted(
                        broker.bootstrapServers(), PORT, registry.url(), s3.upload(folder.resolve("cloud"), "cloud"));
        file = Files.writeString(folder.resolve("deltafeed.yaml"), yaml);
        copy = Files.writeString(folder.resolve("copy.yaml"), yaml);
        publisher = DeltafeedProcess.in(folder).start("publish");
        awaitEverywhere(Map.of());
    }

    @AfterAll
    static void stop() {
        publisher.close();
    }

    @AfterEach
    void allIsCurrentAgain() {
        registry.failWith = 0;
        toS3.mend();
        awaitEverywhere(Map.of());
    }

    @Test
    void aTableIsGone() throws IOException {
        Files.move(folder.resolve("gone"), folder.resolve("aside"));
        Seen gone = new Seen("stopped", "TABLE_NOT_FOUND", null);

        awaitEverywhere(Map.of("gone lines", gone, "gone rows", gone));

        Result status = Commands.run("status", "--fail-on-stop", "-c", copy);
        assertThat(status.status()).isOne();
        assertThat(List.of(status.out(), publisher.err()))
                .allSatisfy(text ->
                        assertThat(text).contains("TABLE_NOT_FOUND", "tried is file://" + folder.resolve("gone")));
        assertThat(Commands.run("status", "-c", copy).status()).isZero();
        Files.move(folder.resolve("aside"), folder.resolve("gone"));
    }

    @Test
    void linesHaveStopped() throws IOException {

        TestLog log = new TestLog(folder.resolve("broken"));
        Path damaged = log.file(2);
        Files.writeString(damaged, "{");
        Files.writeString(log.file(3), "{\"commitInfo\":{}}");
        Seen stopped = new Seen("stopped", "LOG_CORRUPT", 2L);

        awaitEverywhere(Map.of("broken lines", stopped, "broken rows", stopped));

        assertThat(publisher.err()).contains("s.d.broken stopped after version 1 (LOG_CORRUPT): ");
        Files.writeString(damaged, "{\"commitInfo\":{}}");
    }

    @Test
    void theRegistryIsAwayAndTheLagCountsFromTheCommit() throws IOException {
        registry.failWith = 503;
        // New settings make a new client, which has to ask the registry again.
        String before = Files.readString(file);
        Files.writeString(file, before.replace("schemaRegistry: {", "schemaRegistry: {headers: {x: y}, "));
        publisher.awaitOutput("Reloaded");
        long version = DATA.get("avro").append(3);
        long age = Duration.ofDays(3).toSeconds();
        for (long each = 0; each <= version; each++) {
            Files.setLastModifiedTime(
                    new TestLog(folder.resolve("avro")).file(each),
                    FileTime.from(Instant.now().minusSeconds(age)));
        }

        awaitEverywhere(Map.of("avro rows", new Seen("retrying", "REGISTRY_UNAVAILABLE", 1L)));

        await().untilAsserted(() -> assertThat(List.of(
                        byName(page()).get("avro rows").path("lagSeconds").asLong(),
                        byName(json("/status").path("tables"))
                                .get("avro rows")
                                .path("lagSeconds")
                                .asLong(),
                        byName(command().path("tables"))
                                .get("avro rows")
                                .path("lagSeconds")
                                .asLong(),
                        gauges().get("avro rows").get("lag_seconds")))
                .allSatisfy(seconds -> assertThat(seconds).isBetween(age - 5, age + 300)));
    }

    @Test
    void aStoreHangs() {
        toS3.freeze();
        Seen silent = new Seen("retrying", "STORAGE_UNAVAILABLE", null);

        awaitEverywhere(Map.of("cloud lines", silent, "cloud rows", silent));

        assertThat(Commands.run("status", "-c", copy).out())
                .containsOnlyOnce("has not answered for over 10 seconds")
                .contains("s.d.cloud, s.d.cloud (rows): STORAGE_UNAVAILABLE", "5 tables: 1 retrying, 4 current.");
    }

    @Test
    void theBrokerIsAwayWhileCommitsPileUp() {
        broker.stop();
        try {
            DATA.get("plain").append(3);
            DATA.get("plain").append(3);
            Map<String, Seen> expected = new HashMap<>();
            everyPart().forEach(part -> expected.put(part, new Seen("retrying", "KAFKA_UNAVAILABLE", null)));

            // Without Kafka the command knows no position, and so no lag.
            assertThat(seen(command().path("tables"))).isEqualTo(expected);
            List.of("plain lines", "plain rows")
                    .forEach(part -> expected.put(part, new Seen("retrying", "KAFKA_UNAVAILABLE", 2L)));
            await().untilAsserted(() -> assertInTheProcess(expected));
            assertThat(get("/metrics")).contains("deltafeed_publisher_ready 0.0");
        } finally {
            broker.restart();
        }
    }

    @Test
    void aChangeOfTheFileIsRejected() throws IOException {
        String good = Files.readString(file);

        Files.writeString(file, good + "prot: 80\n");

        await().untilAsserted(() -> {
            assertThat(List.of(
                            json("/page.json").at("/banners/0/message").asString(""),
                            json("/status").path("configurationRejected").asString(""),
                            Commands.run("status", "-c", copy).out(),
                            Commands.run("status", "-c", file).err()))
                    .allSatisfy(text -> assertThat(text).contains("'prot' is not a known key"));
            assertThat(get("/metrics")).contains("deltafeed_configuration_rejected 1.0");
        });
        Files.writeString(file, good);
        await().untilAsserted(() -> {
            assertThat(json("/page.json").path("banners")).isEmpty();
            assertThat(Commands.run("status", "-c", copy).out()).doesNotContain("rejected");
            assertThat(get("/metrics")).contains("deltafeed_configuration_rejected 0.0");
        });
    }

    @Test
    void aSecondPublishersTablesAreShownWithTheirOwnerAndCountedOnce() {
        String port = String.valueOf(Loopback.freePort());
        try (DeltafeedProcess second = DeltafeedProcess.in(folder).start("publish", "--port", port)) {
            await().untilAsserted(() -> {
                Map<String, JsonNode> onPage = byName(page());
                Map<String, JsonNode> ofOthers = byName(json("/status").path("tablesOfOthers"));
                assertThat(seen(page())).isEqualTo(allCurrentBut(Map.of()));
                assertThat(ofOthers)
                        .isNotEmpty()
                        .allSatisfy((part, status) ->
                                assertThat(status.path("owner").asString("")).endsWith(":" + port));
                assertThat(gauges().keySet())
                        .hasSize(onPage.size() - ofOthers.size())
                        .doesNotContainAnyElementsOf(ofOthers.keySet());
                assertThat(byName(command().path("tables")))
                        .allSatisfy((part, status) -> assertThat(status.path("owner"))
                                .isEqualTo(onPage.get(part).path("owner")));
            });
            second.kill();
        }
        await().untilAsserted(
                        () -> assertThat(json("/page.json").path("publishers")).hasSize(1));
    }

    private static ConditionFactory await() {
        return Deployment.await().atMost(Duration.ofSeconds(90));
    }

    private static void awaitEverywhere(Map<String, Seen> troubled) {
        Map<String, Seen> expected = allCurrentBut(troubled);
        await().ignoreException(UncheckedIOException.class).untilAsserted(() -> {
            assertInTheProcess(expected);
            assertThat(seen(command().path("tables"))).as("deltafeed status").isEqualTo(expected);
        });
    }

    private static void assertInTheProcess(Map<String, Seen> expected) {
        assertThat(seen(page())).as("the page").isEqualTo(expected);
        assertThat(seen(json("/status").path("tables"))).as("/status").isEqualTo(expected);
        Map<String, Map<String, Long>> gauges = gauges();
        assertThat(gauges.keySet()).isEqualTo(expected.keySet());
        expected.forEach((part, wanted) -> assertThat(gauges.get(part))
                .as("the metrics of " + part)
                .extractingByKeys("stopped", "retrying", "lag_versions")
                .containsExactly(
                        wanted.state().equals("stopped") ? 1L : 0L,
                        wanted.state().equals("retrying") ? 1L : 0L,
                        wanted.lag()));
    }

    private static Map<String, Seen> allCurrentBut(Map<String, Seen> troubled) {
        return everyPart()
                .collect(Collectors.toMap(
                        part -> part, part -> troubled.getOrDefault(part, new Seen("current", "", 0L))));
    }

    private static Stream<String> everyPart() {
        return TABLES.stream().flatMap(table -> Stream.of(table + " lines", table + " rows"));
    }

    private static Map<String, Seen> seen(Iterable<JsonNode> statuses) {
        Map<String, Seen> seen = new HashMap<>();
        byName(statuses)
                .forEach((part, status) -> seen.put(
                        part,
                        new Seen(
                                status.path("state").asString(),
                                status.at("/problem/code").asString(""),
                                status.path("lagKnown").asBoolean()
                                        ? status.path("lagVersions").asLong()
                                        : null)));
        return seen;
    }

    private static Map<String, JsonNode> byName(Iterable<JsonNode> statuses) {
        Map<String, JsonNode> byName = new HashMap<>();
        statuses.forEach(status -> byName.put(
                status.path("table").asString().replace("s.d.", "") + " "
                        + status.path("part").asString(),
                status));
        return byName;
    }

    /** What the page's script draws. */
    private static List<JsonNode> page() {
        return json("/page.json")
                .path("feeds")
                .valueStream()
                .map(feed -> feed.path("status"))
                .toList();
    }

    private static JsonNode command() {
        return Json.MAPPER.readTree(Commands.run("status", "--json", "-c", copy).out());
    }

    private static Map<String, Map<String, Long>> gauges() {
        Map<String, Map<String, Long>> gauges = new HashMap<>();
        GAUGE.matcher(get("/metrics"))
                .results()
                .forEach(found -> gauges.computeIfAbsent(
                                found.group(3) + " " + found.group(2), absent -> new HashMap<>())
                        .put(found.group(1), (long) Double.parseDouble(found.group(4))));
        return gauges;
    }

    private static JsonNode json(String path) {
        return Json.MAPPER.readTree(get(path));
    }

    private static String get(String path) {
        try (InputStream body = URI.create("http://" + Loopback.HOST + ":" + PORT + path)
                .toURL()
                .openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
