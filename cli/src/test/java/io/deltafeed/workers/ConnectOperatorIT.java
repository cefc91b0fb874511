package io.deltafeed.workers;

import static io.deltafeed.soak.Deployment.await;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.config.Config;
import io.deltafeed.core.Json;
import io.deltafeed.server.QueryService;
import io.deltafeed.testkit.ConnectWorker;
import io.deltafeed.testkit.FakeShare;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.Person;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What an operator does with the connector, through the REST API of a real worker. */
@Tag("slow")
class ConnectOperatorIT {
    private static final String CONFIG_TOPIC = "connect-configs";
    private static final String HASH_KEY = "the key of the hashes, which is long enough";

    @TempDir
    static Path folder;

    private static EmbeddedBroker broker;
    private static Admin admin;
    private static ConnectWorker worker;
    private static ConnectOperator operator;

    @BeforeAll
    static void start() throws IOException {
        broker = EmbeddedBroker.start(folder.resolve("kafka"));
        admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
        worker = ConnectWorker.cluster(Path.of(".."), folder, broker.bootstrapServers())
                .with("config.storage.topic", CONFIG_TOPIC)
                .with("config.providers", "file")
                .with("config.providers.file.class", "org.apache.kafka.common.config.provider.FileConfigProvider")
                .jvmFlags(
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=info")
                .start();
        operator = new ConnectOperator(worker, broker, admin);
    }

    @AfterAll
    static void stop() {
        worker.close();
        admin.close();
        broker.close();
    }

    @Test
    void offsetsAreReadMovedAndReset() {
        PeopleTable table = new PeopleTable(folder.resolve("moved"), 1);
        IntStream.range(0, 4).forEach(unused -> table.append(1));
        operator.create(
                "moved",
                Map.of("location", table.root().toString(), "topic", "moved", "from", "2", "heartbeat.topic", "beats"));
        Map<String, String> partition = Map.of("topic", "moved");
        operator.awaitVersion("moved", "moved", 4);
        assertThat(operator.eventsOf("moved")).containsExactly("c2", "c3", "c4");

        operator.halt("moved");
        List<JsonNode> reached = worker.offsets("moved");
        assertThat(refusalOf(patch(partition, Map.of("from", 99)))).contains("INVALID_REQUEST", "99");
        assertThat(refusalOf(patch(Map.of("table", "moved"), Map.of("from", 3))))
                .contains("{\"topic\":\"moved\"}");
        assertThat(refusalOf(patch(partition, Map.of("from", "yesterday"))))
                .contains("An offset is {\"from\": VERSION}");
        assertThat(refusalOf(patch(partition, Map.of("version", 3)))).contains("An offset is {\"from\": VERSION}");
        assertThat(worker.offsets("moved")).isEqualTo(reached);

        assertThat(eventsAfter("PATCH", patch(partition, Map.of("from", 3)))).containsExactly("c3", "c4");
        assertThat(eventsAfter("PATCH", patch(partition, Map.of("from", "snapshot"))))
                .containsExactly("r4", "r4", "r4", "r4");
        assertThat(operator.recordsOf("beats"))
                .as("the record that stores the snapshot's version first")
                .hasSize(1);
        assertThat(eventsAfter("DELETE", null)).containsExactly("c2", "c3", "c4");
    }

    @Test
    void aTableIsReadFromAShareAndItsSecretsStayOutOfTheWorker() {
        PeopleTable table = new PeopleTable(folder.resolve("shared"), 3);
        table.append(20);
        Config settings = Config.parse(
                "port: 0\nshares: [{name: s, schemas: [{name: d, tables: [{name: shared, location: '%s', historyShared: true}]}]}]"
                        .formatted(table.root()));
        try (QueryService provider = QueryService.start(settings);
                FakeShare share = new FakeShare(URI.create(
                                provider.config().server().endpointUrl().toString()))
                        .misbehave(1)) {
            Path profile = FakeShare.profile(folder.resolve("partner.share"), share.endpoint(), "QZXTOKEN");
            operator.create(
                    "shared",
                    Map.of(
                            "location",
                            profile + "#s.d.shared",
                            "topic",
                            "shared",
                            "from",
                            "snapshot",
                            "remoteShares.privateHosts",
                            "a.test, b.test"));
            operator.awaitCopy("shared", "shared", table);
            operator.halt("shared");
            IntStream.range(0, 5).forEach(unused -> table.change());
            worker.require("PUT", "/connectors/shared/resume", null);
            operator.awaitCopy("shared", "shared", table);
            operator.halt("shared");
        }
        assertThat(worker.offsets("shared") + worker.process().err()).doesNotContain("QZXTOKEN", FakeShare.SIGNATURE);
    }

    @Test
    void theRemedyOfAStopGivesARightCopy() throws Exception {
        PeopleTable table = new PeopleTable(folder.resolve("vacuumed"), 2);
        table.append(20);
        operator.create("vacuumed", Map.of("location", table.root().toString(), "topic", "vacuumed"));
        operator.awaitVersion("vacuumed", "vacuumed", 1);
        operator.halt("vacuumed");
        List<Long> earlierIds = table.rows().stream().map(Person::id).toList();
        while (table.rows().stream().map(Person::id).toList().containsAll(earlierIds)) {
            table.change();
        }
        table.vacuum();
        worker.require("PUT", "/connectors/vacuumed/resume", null);

        worker.await("the stop", () -> operator.taskOf("vacuumed").has("trace"));
        assertThat(operator.taskOf("vacuumed").get("state").asString()).isEqualTo("FAILED");
        String stop = operator.taskOf("vacuumed").get("trace").asString();
        assertThat(stop.lines().findFirst().orElseThrow()).contains("vacuumed: FILE_MISSING: ");
        operator.startAnew("vacuumed", stop);

        operator.awaitCopy("vacuumed", "vacuumed", table);
        table.change();
        operator.awaitCopy("vacuumed", "vacuumed", table);
    }

    @Test
    void discoveredTablesStopComeAndGoWhileTheOthersGoOn() throws Exception {
        Path lake = Files.createDirectory(folder.resolve("lake"));
        PeopleTable steady = new PeopleTable(lake.resolve("steady"), 3);
        PeopleTable roaming = new PeopleTable(lake.resolve("roaming"), 4);
        PeopleTable broken = new PeopleTable(lake.resolve("broken"), 5);
        List.of(steady, roaming, broken).forEach(table -> table.append(2));
        broken.rewriteAll();
        broken.vacuum();
        operator.create(
                "lake",
                Map.of("discover.location", lake.toString(), "discover.intervalSeconds", "1", "topic.prefix", "lake"));

        worker.await("the stop", () -> operator.offsetOf("lake", "broken").has("stopped"));
        String stop = operator.offsetOf("lake", "broken").get("stopped").asString();
        assertThat(stop).startsWith("FILE_MISSING: ");
        steady.change();
        operator.awaitCopy("lake", "lake.steady", steady);
        operator.awaitCopy("lake", "lake.roaming", roaming);

        Path away = Files.move(roaming.root(), folder.resolve("away"));
        worker.process().awaitOutput("No longer sharing lake.default.roaming");
        PeopleTable late = new PeopleTable(lake.resolve("late"), 6);
        late.append(2);
        operator.awaitCopy("lake", "lake.late", late);
        Files.move(away, roaming.root());
        roaming.append(1);
        operator.awaitCopy("lake", "lake.roaming", roaming);
        assertThat(operator.eventsOf("lake.roaming")).containsExactly("c1", "c1", "c2");
        assertThat(operator.taskOf("lake").get("state").asString()).isEqualTo("RUNNING");

        operator.startAnew("lake", stop);
        operator.awaitCopy("lake", "lake.broken", broken);
        assertThat(operator.offsetOf("lake", "broken").has("stopped")).isFalse();
    }

    @Test
    void validationPutsEachErrorOnItsPropertyAndShowsNoSecret() {
        JsonNode answer = worker.require(
                "PUT",
                "/connector-plugins/DeltaSourceConnector/config/validate",
                Map.of(
                        "connector.class", ConnectWorker.CONNECTOR,
                        "name", "wrong",
                        "location", folder.toString(),
                        "topic", "two words",
                        "from", "yesterday",
                        "policy.exlude", "ssn",
                        "policy.hashKey", "short-secret",
                        "storage.secretkey", "misspelt-secret",
                        "errors.tolerance", "all"));

        Map<String, String> errors = answer.get("configs")
                .valueStream()
                .map(config -> config.path("value"))
                .filter(value -> !value.path("errors").isEmpty())
                .collect(toMap(
                        value -> value.get("name").asString(),
                        value -> value.get("errors").toString()));
        assertThat(errors)
                .containsOnlyKeys(
                        "topic", "from", "policy.exlude", "policy.hashKey", "storage.secretkey", "errors.tolerance");
        assertThat(errors.get("policy.exlude")).contains("The nearest is 'policy.exclude'");
        assertThat(answer + worker.process().err()).doesNotContain("short-secret", "misspelt-secret");
    }

    @Test
    void secretsFromAProviderOpenS3AndAreShownNowhere() throws IOException {
        PeopleTable table = new PeopleTable(folder.resolve("private"), 7);
        table.append(5);
        Path secrets = Files.writeString(
                folder.resolve("secrets.properties"), "s3=" + S3Server.SECRET_KEY + "\nhash=" + HASH_KEY);
        try (S3Server s3 = S3Server.start()) {
            operator.create(
                    "private",
                    Map.of(
                            "location",
                            s3.upload(table.root(), "private"),
                            "topic",
                            "private",
                            "storage.endpoint",
                            s3.endpoint().toString(),
                            "storage.region",
                            "us-east-1",
                            "storage.accessKey",
                            S3Server.ACCESS_KEY,
                            "storage.secretKey",
                            "${file:" + secrets + ":s3}",
                            "policy.mask.note",
                            "hash",
                            "policy.hashKey",
                            "${file:" + secrets + ":hash}"));
            operator.awaitVersion("private", "private", 1);
            String stored = operator.recordsOf(CONFIG_TOPIC).stream()
                    .map(ConsumerRecord::value)
                    .toList()
                    .toString();
            assertThat(List.of(
                            worker.require("GET", "/connectors/private/tasks", null)
                                    .toString(),
                            stored))
                    .allSatisfy(shown -> assertThat(shown)
                            .contains("task.number", secrets + ":s3}", secrets + ":hash}")
                            .doesNotContain(S3Server.SECRET_KEY, HASH_KEY));
            operator.halt("private");
        }

        assertThat(operator.recordsOf("private"))
                .extracting(record -> Json.MAPPER
                        .readTree(record.value())
                        .at("/payload/after/note")
                        .asString())
                .containsExactlyInAnyOrderElementsOf(table.rows().stream()
                        .map(row -> new HmacUtils("HmacSHA256", HASH_KEY).hmacHex(row.note()))
                        .toList());
        assertThat(worker.process().err())
                .contains("The table private goes on")
                .doesNotContain(S3Server.SECRET_KEY, HASH_KEY, Person.markOf("note"));
    }

    /** The events that the connector {@code moved} sends after that request about its offsets. */
    private static List<String> eventsAfter(String method, Object body) {
        long earlier = operator.eventsOf("moved").size();
        worker.require(method, "/connectors/moved/offsets", body);
        worker.require("PUT", "/connectors/moved/resume", null);
        operator.awaitVersion("moved", "moved", 4);
        operator.halt("moved");
        return operator.eventsOf("moved").stream().skip(earlier).toList();
    }

    private static Object patch(Map<String, ?> partition, Map<String, ?> offset) {
        return Map.of("offsets", List.of(Map.of("partition", partition, "offset", offset)));
    }

    /** The worker's reason. A request during a rebalance gets 409, and is repeated. */
    private static String refusalOf(Object patch) {
        ConnectWorker.Reply reply = await().until(
                        () -> worker.call("PATCH", "/connectors/moved/offsets", patch),
                        answer -> answer.status() != 409);
        assertThat(reply.status()).as("%s", reply).isEqualTo(500);
        return reply.body().get("message").asString();
    }
}
