package io.deltafeed.workers;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.core.Json;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.ConnectWorker;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The zip in a real worker gives, for each table of the corpus, the records that a real publisher gives in {@code connect-json}. */
@Tag("slow")
class ConnectCorpusIT {
    /** It renames and drops columns. With keys, the publisher heals there and the connector stops. */
    private static final Set<String> WITHOUT_KEYS = Set.of("column-mapping");

    @TempDir
    static Path folder;

    private static EmbeddedBroker broker;
    private static Deployment deployment;

    @BeforeAll
    static void publishTheCorpus() {
        broker = EmbeddedBroker.start(folder.resolve("kafka"));
        deployment = new Deployment(folder, broker);
        for (String name : Corpus.names()) {
            Map<String, Object> rows = Map.of("format", "connect-json", "nan", "null");
            deployment
                    .add(
                            name,
                            Corpus.unpack(name, folder.resolve("lake")),
                            Map.of("lines", false, "feed", "auto", "rows", rows))
                    .put("keys", keysOf(name));
        }
        deployment.save("");
        DeltafeedProcess.Result published = deployment.publish("--once").awaitExit();
        assertThat(published.status()).as(published.err()).isZero();
    }

    @AfterAll
    static void stop() {
        deployment.close();
        broker.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {ConnectWorker.NEWEST, ConnectWorker.OLDEST})
    void everyTableGivesThePublishersRecords(String version) throws IOException {
        Map<String, String> properties = new HashMap<>(Map.of(
                "discover.location", folder.resolve("lake").toString(),
                "topic.prefix", version,
                "namespace", "s.d",
                "feed", "auto",
                "nan", "null",
                "tasks.max", "3",
                "exactly.once.support", "required"));
        Corpus.names().forEach(name -> properties.put("tables." + name + ".keys", String.join(",", keysOf(name))));
        Map<String, Long> latest = Corpus.names().stream()
                .collect(toMap(
                        name -> name,
                        name -> Corpus.answers(name).get("latestVersion").asLong()));

        try (ConnectWorker worker = ConnectWorker.cluster(
                        Path.of(".."), Files.createDirectory(folder.resolve(version)), broker.bootstrapServers())
                .version(version)
                .start()) {
            worker.put("lake", properties);
            worker.await(
                    "the latest versions",
                    () -> worker.offsets("lake").stream()
                            .filter(stored -> stored.at("/offset/complete").asBoolean(false))
                            .collect(toMap(
                                    stored -> stored.at("/partition/table").asString(),
                                    stored -> stored.at("/offset/version").asLong()))
                            .equals(latest));

            assertThat(worker.status("lake").get("tasks").findValuesAsString("state"))
                    .containsExactly("RUNNING", "RUNNING", "RUNNING");
            assertThat(worker.require("GET", "/connector-plugins", null).findValuesAsString("version"))
                    .doesNotContain("unknown");
        }
        for (String name : Corpus.names()) {
            assertThat(recordsOf(version + "." + name))
                    .as(name)
                    .isNotEmpty()
                    .containsExactlyElementsOf(recordsOf(deployment.rowsTopic(name)));
        }
    }

    @Test
    void theZipHoldsNothingThatTheWorkerHas() throws IOException {
        try (ZipFile zip = new ZipFile(ConnectWorker.zipIn(Path.of("..")).toFile())) {
            assertThat(zip.stream().map(entry -> entry.getName().replaceFirst(".*/", "")))
                    .anyMatch(name -> name.startsWith("deltafeed-common-"))
                    .noneMatch(name -> name.matches("(kafka|connect-|spring|slf4j|logback|log4j|reload4j).*"));
        }
    }

    private static List<String> keysOf(String name) {
        return WITHOUT_KEYS.contains(name)
                ? List.of()
                : Corpus.answers(name)
                        .get("keys")
                        .valueStream()
                        .map(JsonNode::asString)
                        .toList();
    }

    private static List<List<JsonNode>> recordsOf(String topic) {
        List<List<JsonNode>> records = new ArrayList<>();
        deployment.read(topic, record -> records.add(List.of(comparable(record.key()), comparable(record.value()))));
        return records;
    }

    /** Without the time at which it was read. Only the publisher's JSON can spell an infinity, so that is null too. */
    private static JsonNode comparable(String text) {
        JsonNode json = Json.MAPPER.readTree(text == null ? "null" : text.replaceAll("-?1e999", "null"));
        if (json.path("payload") instanceof ObjectNode payload && payload.has("op")) {
            payload.remove("ts_ms");
            payload.withObject("source").removeNulls();
        }
        return json;
    }
}
