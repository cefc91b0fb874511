package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.config.Config;
import io.deltafeed.publisher.CatchUp;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.FakeRegistry;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.Person;
import io.deltafeed.testkit.RandomPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands around policies and Avro. */
class RowRecipesTest {
    private static EmbeddedBroker broker;

    @TempDir
    Path folder;

    @BeforeAll
    static void startKafka(@TempDir Path data) {
        broker = EmbeddedBroker.start(data);
    }

    @AfterAll
    static void stopKafka() {
        broker.close();
    }

    @Test
    void theRecipeKeepsPersonalDataOut() throws IOException {
        PeopleTable people = new PeopleTable(folder.resolve("customers"), 1);
        people.append(40);
        String recipe = Pattern.compile("(?s)```yaml\n(- name: customers.*?)```")
                .matcher(Files.readString(Path.of("../docs/recipes.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        Path file = save("", recipe.replace("s3://lake/", "").replace("${HASH_KEY}", "k"));

        assertThat(succeed("check", "--all", "--config", file))
                .contains("the policy fits its columns")
                .doesNotContain("warn  s.d");
        publishOnce(file);

        List<Person> allowed = people.rows().stream()
                .filter(row -> Person.REGIONS.get(0).equals(row.region()) && row.age() != null && row.age() >= 18)
                .toList();
        assertThat(succeed("tail", "customers", "--config", file))
                .hasLineCount(allowed.size())
                .contains(allowed.stream()
                        .filter(row -> row.email() != null)
                        .map(row -> "email=" + RandomPolicy.hash("k", row.email()))
                        .toList())
                .doesNotContain(Person.markOf("ssn"), Person.markOf("street"), Person.markOf("email"));
        assertThat(Commands.run(
                        "check",
                        "--config",
                        save(
                                "",
                                recipe.replace("s3://lake/", "")
                                        .replace("${HASH_KEY}", "k")
                                        .replace("ssn", "snn"))))
                .matches(result -> result.status() == 1 && result.out().contains("names 'snn'"));
    }

    @Test
    void schemasAreRegisteredByHandAndTailReadsAvro() throws IOException {
        Corpus.unpack("orders", folder);
        try (FakeRegistry registry = new FakeRegistry(null)) {
            Path file = save("schemaRegistry: {url: '" + registry.url() + "', autoRegister: false}", """
                    - {name: orders, location: orders, keys: id, publish: {lines: false, rows: {topic: o, format: avro}}}
                    - {name: flat, location: orders, keys: id, served: false, publish: {lines: false, rows: {topic: f, envelope: flat}}}
                    """);
            assertThat(Commands.run("check", "--config", file))
                    .matches(result -> result.status() == 1
                            && result.out().contains("The subject o-key does not have the table's schema"));

            registry.register(
                    "o-key",
                    succeed("schema", "orders", "--key", "--config", file).strip());
            registry.register(
                    "o-value",
                    succeed("schema", "orders", "--at", 1, "--config", file).strip());
            assertThat(succeed("check", "--all", "--config", file))
                    .contains("subject o-value: the registry has its schema, with id 2");
            publishOnce(file);

            assertThat(succeed("tail", "orders", "--config", file))
                    .contains(
                            "row  insert    id=1 customer=ann amount=10.", "row  update    id=", "tombstone {\"id\":");
            assertThat(succeed("tail", "flat", "--config", file))
                    .contains("s.d.flat  v1    row  insert    id=1 customer=ann")
                    .doesNotContain("delete");
            assertThat(Commands.run("schema", "flat", "--config", file).err())
                    .contains("has no 'rows' with 'format: avro'");
        }
    }

    @Test
    void checkWarnsOfWhatLinesRevealAndOfATopicThatWillNotBeWhole() throws IOException {
        Corpus.unpack("orders", folder);
        Path file = save(
                "",
                "- {name: late, location: orders, publish: {from: latest, lines: true, rows: {keys: id, columns: [id, status]}}}");

        assertThat(succeed("check", "--all", "--config", file))
                .contains(
                        "warn  s.d.late: rows.columns leaves out customer, amount, but the lines", "will not be whole");
    }

    @Test
    void checkTriesTheKeysOfRowsOverHttp() throws IOException {
        Corpus.unpack("orders", folder);

        assertThat(succeed(
                        "check",
                        "--config",
                        save("", "- {name: t, location: orders, accessModes: [rows], keys: number}")))
                .contains("warn  s.d.t: /rows is refused. The key column 'number'");
    }

    private Path save(String more, String tables) throws IOException {
        return Files.writeString(
                folder.resolve("deltafeed.yaml"),
                """
                signingKey: a key
                kafka: {bootstrap.servers: "%s"}
                publisher: {name: %s, port: 0, checkpointPartitions: 1}
                %s
                shares:
                - name: s
                  schemas:
                  - name: d
                    tables:
                """.formatted(broker.bootstrapServers(), folder.getFileName(), more) + tables.indent(4));
    }

    private static void publishOnce(Path file) {
        try (Publisher publisher = Publisher.start(Config.load(file))) {
            assertThat(Deployment.await()
                            .until(publisher.catchUp()::poll, CatchUp.Progress::isFinished)
                            .failed())
                    .isEmpty();
        }
    }

    private static String succeed(Object... arguments) {
        DeltafeedProcess.Result result = Commands.run(arguments);
        assertThat(result.status()).as(result.toString()).isZero();
        return result.out();
    }
}
