package io.deltafeed.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.State;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.PeopleTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Publishes the whole corpus as Avro, and holds what Confluent's Python deserializer reads to Spark's rows. */
class AvroCorpusRun {

    @TempDir
    Path folder;

    @Test
    void everyVersionAndSnapshotHasSparksRows() throws Exception {
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            for (String name : Corpus.names()) {
                Path table = Corpus.unpack(name, folder);
                deployment
                        .add(
                                name + "-now",
                                table,
                                Map.of(
                                        "lines",
                                        false,
                                        "from",
                                        "snapshot",
                                        "feed",
                                        "files",
                                        "rows",
                                        Map.of("format", "avro")))
                        .put("keys", Corpus.answers(name).get("keys"));
                deployment.add(
                        name,
                        table,
                        Map.of(
                                "lines",
                                false,
                                "feed",
                                name.equals("no-cdf") ? "files" : "changes",
                                "rows",
                                Map.of("format", "avro")));
            }
            Path file = deployment.save(Apicurio.SETTINGS);

            deployment.publish("--once").awaitExit();
            assertThat(stops(deployment)).extracting(FeedStatus::table).containsExactly("s.d.schema-evolution");
            assertThat(stops(deployment).get(0).problem().message())
                    .contains("before.price changes from a decimal of scale 2 to a decimal of scale 4");
            for (int round = 0; round < 3 && !stops(deployment).isEmpty(); round++) {
                registerByHand(stops(deployment).get(0));
                deployment.publish("--once").awaitExit();
            }
            assertThat(stops(deployment)).isEmpty();
            assertThat(DeltafeedProcess.in(folder)
                            .run("check", "--all", "--config", file.toString())
                            .out())
                    .contains("the registry has its schema")
                    .doesNotContain("FAIL");

            List<String> command = new ArrayList<>(List.of(
                    Programs.conda("python"), "../interop/read_avro.py", broker.bootstrapServers(), Apicurio.URL));
            Corpus.names()
                    .forEach(name ->
                            command.addAll(List.of(deployment.rowsTopic(name), deployment.rowsTopic(name + "-now"))));
            Map<String, List<JsonNode>> topics = Programs.run(command)
                    .lines()
                    .map(Json.MAPPER::readTree)
                    .collect(Collectors.groupingBy(record -> record.get("topic").asString()));

            int rows = 0;
            for (String name : Corpus.names()) {
                rows += compareSnapshot(name, topics.getOrDefault(deployment.rowsTopic(name + "-now"), List.of()));
                Origin origin = deployment.checkpoint(name).rows();
                rows += compareChanges(
                        name,
                        topics.get(deployment.rowsTopic(name)),
                        origin.start() + (origin.snapshot() == null ? 0 : 1));
            }
            System.out.println(rows + " rows of " + Corpus.names().size() + " tables equal Spark's");
        }
    }

    @Test
    void aSchemaThatIsNotBackwardCompatibleStopsUntilTheRowsMoveToANewTopic() throws Exception {
        PeopleTable people = new PeopleTable(folder.resolve("t"), 1);
        people.append(1);
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            Map<String, Object> table =
                    deployment.add("t", people.root(), Map.of("lines", false, "rows", Map.of("format", "avro")));
            deployment.save(Apicurio.SETTINGS);
            assertThat(deployment.publish("--once").awaitExit().status()).isZero();
            table.put("policy", Map.of("mask", Map.of("age", "hash"), "hashKey", "k"));
            deployment.save(Apicurio.SETTINGS);
            people.append(1);

            assertThat(DeltafeedProcess.in(folder).run("check", "--all").out())
                    .contains("not compatible with the subject's latest schema");
            assertThat(deployment.publish("--once").awaitExit().toString())
                    .contains("The registry refuses the table's schema", "change rows.topic");

            table.put("publish", Map.of("lines", false, "rows", Map.of("format", "avro", "topic", "second")));
            deployment.save(Apicurio.SETTINGS);
            assertThat(DeltafeedProcess.in(folder)
                            .run("checkpoint", "move", "t", "--to", "snapshot", "--only", "rows", "--yes")
                            .status())
                    .isZero();
            assertThat(deployment.publish("--once").awaitExit()).matches(result -> result.status() == 0);
        }
    }

    private static List<FeedStatus> stops(Deployment deployment) {
        return deployment.admin().overview().tables().stream()
                .filter(status -> status.state() != State.CURRENT)
                .toList();
    }

    /** The way out that the stop gives. The registry accepts the schema, which is why deltafeed has to stop. */
    private void registerByHand(FeedStatus stop) {
        System.out.println(stop.table() + " after version " + stop.version() + ": "
                + stop.problem().message());
        String schema = DeltafeedProcess.in(folder)
                .run("schema", stop.table(), "--at", String.valueOf(stop.version() + 1))
                .out();
        assertThat(Programs.send(
                        "POST",
                        Apicurio.URL + "/subjects/" + stop.topic() + "-value/versions",
                        Map.of("schema", schema.strip())))
                .isEqualTo(200);
    }

    private static int compareSnapshot(String name, List<JsonNode> records) {
        JsonNode answers = Corpus.answers(name);
        assertThat(records)
                .<JsonNode>extracting(record -> record.at("/value/after"))
                .as(name)
                .containsExactlyInAnyOrderElementsOf(answers.get("snapshot"));
        for (JsonNode key : answers.get("keys")) {
            assertThat(records)
                    .allMatch(record -> record.get("key")
                            .get(key.asString())
                            .equals(record.at("/value/after").get(key.asString())));
        }
        return records.size();
    }

    private static int compareChanges(String name, List<JsonNode> records, long start) {
        Map<Long, JsonNode> expected = new TreeMap<>();
        Stream.of("changes", "changesAtCommit")
                .forEach(field -> Corpus.answers(name)
                        .path(field)
                        .forEachEntry((version, rows) -> expected.put(Long.valueOf(version), rows)));
        expected.keySet().removeIf(version -> version < start);
        expected.forEach((version, rows) -> assertThat(records.stream()
                        .map(record -> record.get("value"))
                        .filter(event -> event.at("/source/version").asLong() == version))
                .<JsonNode>extracting(
                        event -> ((ObjectNode) event.get(event.get("after").isNull() ? "before" : "after"))
                                .set("_change_type", event.at("/source/change_type")))
                .as("%s, version %d", name, version)
                .containsExactlyInAnyOrderElementsOf(rows));
        return expected.values().stream().mapToInt(JsonNode::size).sum();
    }
}
