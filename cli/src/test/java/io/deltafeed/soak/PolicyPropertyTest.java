package io.deltafeed.soak;

import static io.deltafeed.soak.Deployment.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.cli.Commands;
import io.deltafeed.config.Config;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.status.State;
import io.deltafeed.server.QueryService;
import io.deltafeed.setup.Check;
import io.deltafeed.testkit.FakeRegistry;
import io.deltafeed.testkit.LogLines;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.Person;
import io.deltafeed.testkit.RandomPolicy;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * Random policies over random histories, through a real broker, both services and the commands. Fields are renamed before
 * their rules are written, and one after. {@code -Ddeltafeed.seeds=N} runs more of them.
 */
class PolicyPropertyTest {
    private static final int SEEDS = Integer.getInteger("deltafeed.seeds", 24);
    private static final List<String> FORMATS = List.of("json", "connect-json", "avro");
    private static final String RENAMED = "_renamed";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @TempDir
    Path folder;

    private record Case(String name, PeopleTable table, RandomPolicy policy) {}

    @Test
    void theCompactedTopicIsTheAllowedTableAndNothingElseLeaves() throws Exception {
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker);
                FakeRegistry registry = new FakeRegistry(null);
                LogLines log = new LogLines()) {
            List<Case> cases = IntStream.range(0, SEEDS)
                    .mapToObj(seed -> add(seed, deployment))
                    .toList();
            PeopleTable misspelt = people("misspelt", deployment, Map.of("exclude", List.of("snn")));
            PeopleTable renamedLater =
                    people("renamed-later", deployment, Map.of("exclude", List.of("ssn", "home.street")));
            PeopleTable renamedAway = people("renamed-away", deployment, Map.of("excludeIfPresent", List.of("ssn")));
            PeopleTable growing = new PeopleTable(folder.resolve("growing"), 1);
            List.of("ssn", "email", "street").forEach(growing::toggle);
            growing.append(10);
            deployment
                    .add("growing", growing.root(), Map.of("rows", Map.of()))
                    .put("policy", Map.of("include", List.of("id", "note", "home.city")));
            Path file = deployment.save("schemaRegistry: {url: \"" + registry.url() + "\"}");
            Config config = Config.load(file);
            StringBuilder everywhere = new StringBuilder();

            try (Publisher publisher = Publisher.start(config);
                    QueryService service = QueryService.start(config)) {
                cases.forEach(
                        each -> IntStream.range(0, 6).forEach(i -> each.table().change()));
                deployment.awaitVersions(Map.of(
                        "renamed-later",
                        renamedLater.latestVersion(),
                        "renamed-away",
                        renamedAway.latestVersion(),
                        "growing",
                        growing.latestVersion()));
                renamedAway.rename("ssn", "tax_id");
                renamedAway.append(5);
                List.of("ssn", "email", "street").forEach(growing::toggle);
                deployment.awaitVersions(Map.of("growing", growing.append(10)));
                renamedLater.rename("street", "road");
                renamedLater.append(5);
                deployment.awaitVersions(cases.stream()
                        .collect(Collectors.toMap(
                                Case::name, each -> each.table().latestVersion())));
                await().untilAsserted(() -> assertThat(publisher.statuses())
                        .filteredOn(status -> status.state() == State.STOPPED)
                        .extracting(status ->
                                status.table() + " " + status.problem().code())
                        .containsExactlyInAnyOrder(
                                "s.d.misspelt POLICY_MISMATCH",
                                "s.d.renamed-later POLICY_MISMATCH",
                                "s.d.renamed-away POLICY_MISMATCH"));

                for (Case each : cases) {
                    assertThat(compacted(deployment, each))
                            .as("%s under %s", each.name(), each.policy())
                            .containsExactlyInAnyOrderElementsOf(each.policy().allowedRows());
                    assertThat(snapshotOverHttp(service, each.name()))
                            .as("%s under %s", each.name(), each.policy())
                            .containsExactlyInAnyOrderElementsOf(each.policy().allowedRows());
                    String shown = Commands.run("changes", each.name(), "--from", 0, "--config", file)
                            + rawTopic(config, deployment.rowsTopic(each.name()))
                            + answers(service, each.name());
                    assertThat(each.policy().forbidden().stream().filter(shown::contains))
                            .as("%s under %s", each.name(), each.policy())
                            .isEmpty();
                }
                assertThat(cases.stream()
                                .filter(each -> each.policy().allowedRows().size() > 3))
                        .hasSizeGreaterThan(SEEDS / 2);
                assertThat(rawTopic(config, deployment.rowsTopic("renamed-later")))
                        .contains(Person.markOf("note"))
                        .doesNotContain(Person.markOf("ssn"), Person.markOf("street"));
                for (String name : List.of("renamed-away", "growing")) {
                    assertThat(rawTopic(config, deployment.rowsTopic(name))
                                    + answers(service, name)
                                    + answer(service, name, "GET /rows?snapshot=true")
                                    + Commands.run("changes", name, "--from", "snapshot", "--config", file))
                            .contains(Person.markOf("note"))
                            .doesNotContain(Person.markOf("ssn"));
                }
                assertThat(rawTopic(config, deployment.rowsTopic("growing")) + answers(service, "growing"))
                        .contains("city")
                        .doesNotContain("ssn", "email", "street");
                assertThat(cases).anyMatch(each -> each.policy().settings().containsKey("include"));
                everywhere
                        .append(answers(service, "misspelt"))
                        .append(answers(service, "renamed-later"))
                        .append(Commands.run("changes", "misspelt", "--config", file))
                        .append(publisher.statuses());
            }

            everywhere.append(Check.run(config, List.of()));
            Set<String> rowTopics = Stream.concat(
                            cases.stream().map(Case::name), Stream.of("renamed-later", "renamed-away", "growing"))
                    .map(deployment::rowsTopic)
                    .collect(Collectors.toSet());
            try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
                admin.listTopics().names().get().stream()
                        .filter(topic -> !rowTopics.contains(topic))
                        .forEach(topic -> everywhere.append(rawTopic(config, topic)));
            }
            assertThat(misspelt.rows()).isNotEmpty();
            assertThat(everywhere + log.text())
                    .contains("names 'snn'", "names 'home.street'")
                    .doesNotContain("QZX", "a key for hashing");
        }
    }

    private Case add(int seed, Deployment deployment) {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        PeopleTable table = new PeopleTable(folder.resolve("t" + seed), seed);
        table.append(30);
        for (String field : List.of("ssn", "age", "region", "street", "phone", "home")) {
            table.change();
            if (random.nextBoolean()) {
                table.rename(field, field + RENAMED);
            }
        }
        RandomPolicy policy = new RandomPolicy(table, seed);
        Map<String, ?> rows = Map.of("format", FORMATS.get(seed % FORMATS.size()), "partitions", 1 + random.nextInt(2));
        deployment
                .add(
                        "t" + seed,
                        table.root(),
                        Map.of(
                                "from",
                                random.nextInt(4) == 0 ? "snapshot" : "earliest",
                                "feed",
                                random.nextBoolean() ? "changes" : "files",
                                "rows",
                                rows))
                .putAll(Map.of("keys", "id", "policy", policy.settings()));
        return new Case("t" + seed, table, policy);
    }

    private PeopleTable people(String name, Deployment deployment, Map<String, ?> policy) {
        PeopleTable table = new PeopleTable(folder.resolve(name), 1);
        table.append(10);
        deployment.add(name, table.root(), Map.of("rows", Map.of())).put("policy", policy);
        return table;
    }

    /** Under the fields' first names, since a row keeps the names of the version that wrote it. */
    private static Collection<JsonNode> compacted(Deployment deployment, Case each) {
        Map<String, JsonNode> rows = new HashMap<>();
        deployment.read(
                deployment.rowsTopic(each.name()),
                record -> rows.compute(record.key(), (key, old) -> {
                    JsonNode event = record.value() == null
                            ? null
                            : Json.MAPPER.readTree(record.value().replace(RENAMED, ""));
                    return event == null ? null : (event.has("payload") ? event.get("payload") : event).get("after");
                }));
        return rows.values();
    }

    private static String rawTopic(Config config, String topic) {
        StringBuilder bytes = new StringBuilder();
        try (Cluster cluster = new Cluster(config)) {
            cluster.reader()
                    .scan(cluster.topics().describe(topic).orElseThrow())
                    .forEach(records -> records.forEach(record -> Stream.of(record.key(), record.value())
                            .filter(Objects::nonNull)
                            .forEach(part -> bytes.append(new String(part, UTF_8)))));
        }
        return bytes.toString();
    }

    private static String answers(QueryService service, String table) throws IOException, InterruptedException {

        StringBuilder answers = new StringBuilder();
        for (String route : List.of(
                "GET /version",
                "GET /metadata",
                "GET /metadata?version=1",
                "GET /changes?startingVersion=0",
                "GET /rows?startingVersion=0",
                "GET /rows?startingVersion=0&feed=files&envelope=flat",
                "GET /rows?snapshot=true&endingVersion=3&maxRows=5",
                "POST /query",
                "POST /temporary-table-credentials")) {
            answers.append(answer(service, table, route));
        }
        assertThat(answers).contains("only as rows").doesNotContain("://", ".parquet");
        return answers.toString();
    }

    private static List<JsonNode> snapshotOverHttp(QueryService service, String table)
            throws IOException, InterruptedException {
        return answer(service, table, "GET /rows?snapshot=true")
                .replace(RENAMED, "")
                .lines()
                .map(line -> Json.MAPPER.readTree(line).get("after"))
                .filter(Objects::nonNull)
                .toList();
    }

    private static String answer(QueryService service, String table, String route)
            throws IOException, InterruptedException {
        String[] parts = route.split(" ", -1);
        String url = service.config().server().endpointUrl() + "/shares/s/schemas/d/tables/" + table;
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + parts[1]))
                .method(parts[0], HttpRequest.BodyPublishers.ofString("{}"))
                .header("Authorization", "Bearer " + Deployment.TOKEN)
                .header("delta-sharing-capabilities", "responseformat=delta;readerfeatures=columnmapping")
                .build();
        return HTTP.send(request, HttpResponse.BodyHandlers.ofString()).body();
    }
}
