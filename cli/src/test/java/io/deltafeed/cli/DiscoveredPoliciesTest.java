package io.deltafeed.cli;

import static io.deltafeed.soak.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.config.Config;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.admin.TopicTail;
import io.deltafeed.publisher.status.State;
import io.deltafeed.server.QueryService;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.Person;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What leaves a discovered lake under its policies: through a real broker, over HTTP and by the commands. */
@Tag("slow")
class DiscoveredPoliciesTest {
    private static final String NOTE = Person.markOf("note");
    private static final String SSN = Person.markOf("ssn");

    @AutoClose
    static EmbeddedBroker broker;

    @TempDir
    Path folder;

    private final String name = "p" + UUID.randomUUID().toString().substring(0, 8);
    private PeopleTable people;
    private Path file;

    @BeforeAll
    static void startKafka(@TempDir Path data) {
        broker = EmbeddedBroker.start(data);
    }

    @BeforeEach
    void createTables() {
        people = new PeopleTable(folder.resolve("lake/people"), 1);
        people.append(10);
        TestLog.create(folder.resolve("lake/orders"));
        file = folder.resolve("deltafeed.yaml");
    }

    private Config save(String defaults, String tables) throws IOException {
        return Config.load(Files.writeString(file, """
                port: 0
                signingKey: k
                kafka: {bootstrap.servers: '%s'}
                publisher: {name: %s, port: 0, checkpointPartitions: 1}
                shares:
                - name: s
                  schemas:
                  - name: d
                    discover:
                      location: lake
                      intervalSeconds: 1
                      defaults: {historyShared: true, publish: {rows: {}}, %s}
                    tables: [%s]
                """.formatted(broker.bootstrapServers(), name, defaults, tables)));
    }

    private int publishOnce() {
        return Commands.run("publish", "--once", "--config", file).status();
    }

    /** The values in the topics of this test's tables, each after the name of its topic. */
    private String published() throws ExecutionException, InterruptedException {
        StringBuilder text = new StringBuilder();
        try (Admin kafka = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
                PublisherAdmin admin = new PublisherAdmin(Config.load(file))) {
            for (String topic : kafka.listTopics().names().get().stream()
                    .filter(topic -> topic.startsWith(name + ".s.d."))
                    .toList()) {
                try (TopicTail tail = admin.tail(topic, false)) {
                    for (ConsumerRecords<String, String> records = tail.poll();
                            records != null;
                            records = tail.poll()) {
                        records.forEach(record -> text.append(topic + " " + record.value() + "\n"));
                    }
                }
            }
        }
        return text.toString();
    }

    private static HttpResponse<String> get(QueryService service, String route)
            throws IOException, InterruptedException {
        URI url = URI.create(service.config().server().endpointUrl() + "/shares/s/schemas/d/tables/" + route);
        return HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void anOverrideAddsToAPolicyThatStopsNoTableWithoutItsColumn() throws Exception {
        save(
                "policy: {excludeIfPresent: [ssn]}",
                "{name: people, policy: {exclude: [email], excludeIfPresent: [home]}}");

        assertThat(publishOnce()).isZero();

        assertThat(published()).contains(NOTE).doesNotContain(SSN, Person.markOf("email"), Person.markOf("street"));
    }

    @Test
    void aListedTableIsNotAlsoPublishedAsItIsFound() throws Exception {
        save("", "{name: staff, location: ./lake/people/, policy: {exclude: [ssn]}, publish: {rows: {}}}");

        assertThat(publishOnce()).isZero();

        assertThat(published()).contains("s.d.staff.rows", NOTE).doesNotContain(SSN, "s.d.people");
        assertThat(Commands.run("changes", "people", "--config", file).err()).contains("is the table of s.d.staff");
    }

    @Test
    void aMisspeltOverrideHoldsItsTableBackOnEveryRouteUntilItIsCorrected() throws Exception {
        Config config = save("accessModes: [rows]", "{name: poeple, policy: {exclude: [ssn]}}");

        assertThat(publishOnce()).isOne();

        assertThat(published()).contains("s.d.orders").doesNotContain("s.d.people", "QZX");
        for (String command : new String[] {"status --fail-on-stop", "check", "changes people"}) {
            assertThat(Commands.run((Object[]) (command + " --config " + file).split(" ")))
                    .satisfies(result -> {
                        assertThat(result.status()).isOne();
                        assertThat(result.out() + result.err())
                                .contains("It is held back", "poeple")
                                .doesNotContain("QZX");
                    });
        }
        try (QueryService service = QueryService.start(config)) {
            await().until(() -> get(service, "orders/version").statusCode() == 200);
            for (String route : new String[] {"version", "metadata", "rows?snapshot=true"}) {
                assertThat(get(service, "people/" + route).body()).contains("POLICY_MISMATCH", "held back");
            }
        }

        save("", "{name: people, policy: {exclude: [ssn]}}");
        assertThat(publishOnce()).isZero();
        assertThat(published()).contains(NOTE).doesNotContain(SSN);
    }

    @Test
    void aTableThatIsRenamedUnderARunningPublisherIsHeldBack() throws Exception {
        try (Publisher publisher = Publisher.start(save("", "{name: people, policy: {exclude: [ssn]}}"))) {
            await().until(() -> published().contains(NOTE));

            Files.move(people.root(), folder.resolve("lake/staff"));

            await().untilAsserted(() -> assertThat(publisher.statuses())
                    .filteredOn(status -> status.state() == State.STOPPED)
                    .extracting(
                            status -> status.table() + " " + status.problem().code())
                    .containsOnly("s.d.staff POLICY_MISMATCH"));
            publisher.reload(save("", "{name: staff, policy: {exclude: [ssn]}}"));
            await().until(() -> published().contains("s.d.staff.rows"));
        }
        assertThat(published()).doesNotContain(SSN);
    }

    @Test
    void columnsTurnOffTheLinesOfARunningTableAndItsRowsGoOn() throws Exception {
        save("", "{name: people, publish: {lines: true, rows: {columns: [id, note]}}}");
        assertThat(publishOnce()).isZero();
        String before = published();
        assertThat(before).contains(SSN);

        save("", "{name: people, publish: {rows: {columns: [id, note]}}}");
        people.append(5);
        assertThat(Commands.run("check", "--config", file).out()).contains("Its lines are off from version 2");
        assertThat(publishOnce()).isZero();

        assertThat(published().lines().filter(record -> !before.contains(record)))
                .hasSize(5)
                .allMatch(record -> record.contains("s.d.people.rows") && !record.contains(SSN));
    }
}
