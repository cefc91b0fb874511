package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.cli.Commands;
import io.deltafeed.config.Config;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.CatchUp;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.server.QueryService;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.SparkRows;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The whole corpus gives the same events from the command, the route and a topic, and they are Spark's rows. */
class ThreeOutputsTest {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @TempDir
    Path folder;

    /** One way to read one table. */
    private record Case(String table, JsonNode answers, boolean isKeyed, String from, String feed) {
        String name() {
            return String.join("-", table, isKeyed ? "keyed" : "plain", from, feed);
        }
    }

    @Test
    void agree() throws Exception {
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            List<Case> cases = Corpus.names().stream().flatMap(this::casesOf).toList();
            cases.forEach(each -> deployment
                    .add(
                            each.name(),
                            folder.resolve(each.table()),
                            Map.of(
                                    "from",
                                    each.from(),
                                    "feed",
                                    each.feed(),
                                    "lines",
                                    false,
                                    "rows",
                                    Map.of("heal", false)))
                    .putAll(
                            each.isKeyed()
                                    ? Map.of(
                                            "accessModes",
                                            List.of("rows"),
                                            "keys",
                                            each.answers().get("keys"))
                                    : Map.of("accessModes", List.of("rows"))));
            Path file = deployment.save("");
            Config config = Config.load(file);
            try (Publisher publisher = Publisher.start(config)) {
                assertThat(Deployment.await()
                                .until(publisher.catchUp()::poll, CatchUp.Progress::isFinished)
                                .failed())
                        .isEmpty();
            }
            Map<String, Optional<Checkpoint>> checkpoints = deployment.admin().checkpoints(Optional.empty());

            try (QueryService service = QueryService.start(config)) {
                for (Case each : cases) {
                    Origin origin =
                            checkpoints.get("s.d." + each.name()).orElseThrow().rows();
                    long first = origin.start() + (origin.snapshot() == null ? 0 : 1);
                    List<String> topic = new ArrayList<>();
                    deployment.read(deployment.rowsTopic(each.name()), record -> topic.add(record.value()));
                    List<JsonNode> events = parse(topic.stream().filter(Objects::nonNull));
                    String url = service.config().server().endpointUrl() + "/shares/s/schemas/d/tables/" + each.name()
                            + "/rows?maxRows=";

                    assertThat(parse(Commands.run("changes", each.name(), "--from", each.from(), "--config", file)
                                    .out()
                                    .lines()))
                            .as(each.name())
                            .isEqualTo(events);
                    for (int pageSize : List.of(1_000_000, 1 + events.size() / 30, 7)) {
                        List<JsonNode> paged = new ArrayList<>();
                        if (origin.snapshot() != null) {
                            paged.addAll(pages(url + pageSize + "&snapshot=true&endingVersion=" + origin.start()));
                        }
                        paged.addAll(pages(url + pageSize + "&startingVersion=" + first));
                        assertThat(paged).as(each.name()).isEqualTo(events);
                    }
                    assertAreSparks(each, first, events);
                }
            }
        }
    }

    private Stream<Case> casesOf(String table) {
        Corpus.unpack(table, folder);
        JsonNode answers = Corpus.answers(table);
        String feed = table.equals("no-cdf") ? "files" : "changes";
        return Stream.of(
                        new Case(table, answers, false, "earliest", feed),
                        new Case(table, answers, false, "snapshot", feed),
                        new Case(table, answers, true, "earliest", feed))
                .filter(each -> !each.isKeyed() || !answers.get("keys").isNull());
    }

    /** Spark has no changes for a snapshot or a table without a feed, so there the events must add up to its snapshot. */
    private static void assertAreSparks(Case each, long first, List<JsonNode> events) {

        if (each.from().equals("snapshot")
                || events.get(0).get("op").asString().equals("r")
                || each.feed().equals("files")) {
            List<JsonNode> rows = new ArrayList<>(SparkRows.images(events, "after"));
            SparkRows.images(events, "before").forEach(rows::remove);
            assertThat(rows)
                    .as(each.name())
                    .containsExactlyInAnyOrderElementsOf(each.answers().get("snapshot"));
            return;
        }
        Map<Long, JsonNode> changes = SparkRows.changesByVersion(each.answers());
        changes.keySet().removeIf(version -> version < first);
        assertThat(changes).as(each.name()).isNotEmpty().allSatisfy((version, expected) -> {
            List<JsonNode> ofVersion = events.stream()
                    .filter(event -> event.at("/source/version").asLong() == version)
                    .toList();
            assertThat(SparkRows.images(ofVersion, "before"))
                    .containsExactlyInAnyOrderElementsOf(SparkRows.ofType(expected, "delete", "update_preimage"));
            assertThat(SparkRows.images(ofVersion, "after"))
                    .containsExactlyInAnyOrderElementsOf(SparkRows.ofType(expected, "insert", "update_postimage"));
        });
    }

    private static List<JsonNode> pages(String url) throws IOException, InterruptedException {
        List<JsonNode> events = new ArrayList<>();
        for (String token = ""; token != null; ) {
            HttpRequest request = HttpRequest.newBuilder(URI.create(url + "&pageToken=" + token))
                    .header("Authorization", "Bearer " + Deployment.TOKEN)
                    .build();
            events.addAll(parse(
                    HTTP.send(request, HttpResponse.BodyHandlers.ofLines()).body()));
            JsonNode last = events.remove(events.size() - 1);
            assertThat(last.has("end")).as("%s", last).isTrue();
            token = last.at("/end/nextPageToken").asString(null);
        }
        return events;
    }

    /** Without the time of reading. */
    private static List<JsonNode> parse(Stream<String> lines) {
        return lines.<JsonNode>map(line -> ((ObjectNode) Json.MAPPER.readTree(line)).without("ts_ms"))
                .toList();
    }
}
