package io.deltafeed.connect;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.deltafeed.core.Secret;
import io.deltafeed.testkit.ShiftingTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationTest {
    private static final String SECRET = "s3cr3t";

    @TempDir
    Path folder;

    private Map<String, String> properties(String... more) {
        if (!Files.exists(folder.resolve("t"))) {
            new ShiftingTable(folder.resolve("t"), 1, true).append(1);
        }
        return FakeWorker.of(folder.resolve("t"), more).properties;
    }

    private static Map<String, String> mistakesIn(Map<String, String> properties) {
        List<ConfigValue> values =
                new DeltaSourceConnector().validate(properties).configValues();
        assertThat(values.toString()).doesNotContain(SECRET);
        return values.stream()
                .filter(value -> !value.errorMessages().isEmpty())
                .collect(toMap(ConfigValue::name, value -> String.join("\n", value.errorMessages())));
    }

    @Test
    void theWorkersOwnPropertiesPass() {
        assertThat(mistakesIn(properties(
                        "connector.class=x",
                        "tasks.max=2",
                        "transforms=a",
                        "transforms.a.type=x",
                        "value.converter=x",
                        "value.converter.schemas.enable=false",
                        "producer.override.linger.ms=5",
                        "topic.creation.default.partitions=1",
                        "errors.tolerance=none",
                        "transaction.boundary=poll",
                        "keys= id , region ",
                        "from= Snapshot ")))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            from=soon                      | from                   | 'from' must be earliest, latest, snapshot, a version
            from=7                         | from                   | Version 7 is after the latest version, 1
            envelope=plain                 | envelope               | 'envelope' must be debezium or flat
            topic=a b                      | topic                  | 'topic' is no Kafka topic name
            topic.prefix=a                 | topic                  | cannot stand beside 'topic.prefix'
            keys=id,ID                     | keys                   | repeats an earlier one
            keys=nope                      | keys                   | KEY_COLUMN_MISSING: The key column 'nope'
            keys=[id]                      | keys                   | without brackets
            location=/no/such/table        | location               | TABLE_NOT_FOUND
            location=uc://a.b.c            | location               | is a name in Unity Catalog
            namespace=lake                 | namespace              | two names with a dot
            namespace=a b.c                | namespace              | no space
            policy.exclude=                | policy.exclude         | is empty
            policy.exclude=snn             | policy.exclude         | POLICY_MISMATCH: The policy names 'snn'
            policy.excludeIfPresent="ssn"  | policy.excludeIfPresent | without brackets or quotes
            policy.mask.ssn=hash           | policy.mask.ssn        | needs a secret 'hashKey'
            policy.mask.ssn=s3cr3t         | policy.mask.ssn        | must be nullify or hash
            policy.mask=ssn:hash           | policy.mask            | The nearest is 'policy.mask.COLUMN'
            policy.hashKey=${file:/a:b}    | policy.hashKey         | names a config provider
            policy.where=id >              | policy.where           | 'where'
            exclude=ssn                    | exclude                | is not a known property
            tables.t.policy.exclude=ssn    | tables.t.policy.exclude | needs 'discover.location'
            tables.t.storage.secretKey=s3cr3t | tables.t.storage.secretKey | is not a known property
            storage.a.secretKey=s3cr3t     | storage.a.prefix       | 'prefix' is missing
            unityCatalog.token=s3cr3t      | unityCatalog.url       | 'url' is missing
            memory.megabytes=1             | memory.megabytes       | must be a whole number from 32
            nan=zero                       | nan                    | must be stop or null or send
            heartbeat.topic=rows           | heartbeat.topic        | another topic
            value.converter=ByteArray      | key.converter          | must be ByteArrayConverter
            errors.tolerance=ALL           | errors.tolerance       | would skip each row
            """)
    void aMistakeIsOnItsOwnProperty(String given, String property, String message) {
        assertThat(mistakesIn(properties(given)))
                .containsOnlyKeys(property)
                .extractingByKey(property)
                .asString()
                .contains(message);
    }

    @Test
    void severalMistakesAreFoundAtOnce() {
        FakeWorker worker = new FakeWorker(
                "discover.location=s3://lake/",
                "discover.include=^a",
                "feed=all",
                "tables.a.timestamps=nanos",
                "storage.accessKey=a",
                "polcy.exclude=ssn");

        assertThat(mistakesIn(worker.properties))
                .containsOnlyKeys(
                        "topic",
                        "discover.include",
                        "feed",
                        "tables.a.timestamps",
                        "storage.secretKey",
                        "polcy.exclude")
                .containsEntry(
                        "polcy.exclude", "'polcy.exclude' is not a known property. The nearest is 'policy.exclude'");
        assertThat(mistakesIn(Map.of())).containsOnlyKeys("location", "topic");
    }

    @Test
    void noSlipInTheNameOfARuleLetsAConnectorStart() {
        Random random = new Random(1);
        for (String rule : List.of(
                "policy.exclude",
                "policy.include",
                "policy.where",
                "policy.excludeIfPresent",
                "discover.exclude",
                "policy.mask.",
                "tables.t.policy.exclude")) {
            for (int i = 0; i < 100; i++) {
                int at = random.nextInt(rule.length());
                String slip = rule.substring(0, at)
                        + List.of("", "_", " ", "x", ".", "E").get(random.nextInt(6))
                        + rule.substring(at + random.nextInt(2));
                // A slip in the name of a table or a column shows only against the tables, which are then held back or
                // stop.
                if (slip.equals(rule) || slip.matches("tables\\.[^.]+\\.policy\\.exclude|policy\\.mask\\..*")) {
                    continue;
                }
                String name = rule.endsWith(".") ? slip + "ssn" : slip;
                FakeWorker worker =
                        new FakeWorker("discover.location=" + folder, "topic.prefix=lake", name + "=nullify");

                assertThatExceptionOfType(ConfigException.class)
                        .as(name)
                        .isThrownBy(worker::restart)
                        .withMessageContaining("is not a known property");
            }
        }
    }

    @Test
    void whateverIsTypedGivesMistakesAndNoFailure() {
        List<String> values = List.of(
                "",
                " ",
                ".",
                "a.b",
                ",",
                "a,,b",
                "uc://a",
                "uc://a.b.c",
                "s3://b/t",
                "/",
                "\0",
                "a\nb",
                "\u00e9",
                "${",
                "-1",
                "1",
                "true",
                "x".repeat(300));
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            Map<String, String> given =
                    new HashMap<>(Map.of(random.nextBoolean() ? "location" : "discover.location", "/t", "topic", "t"));
            for (int i = 0; i < 3; i++) {
                String name = Property.ALL
                        .get(random.nextInt(Property.ALL.size()))
                        .name()
                        .replaceFirst("\\.$", ".ssn");
                given.put(
                        (random.nextInt(5) == 0 ? "tables.t." : "") + name, values.get(random.nextInt(values.size())));
            }

            assertThatNoException().as("%s", given).isThrownBy(() -> new SettingsParser(given));
        }
    }

    @Test
    void aValueNamesNoVariableAndNoFile() throws IOException {
        String text = "x${HOME}${file:" + Files.writeString(folder.resolve("f"), "content") + "}$${";

        Settings settings = Settings.of(properties("policy.mask.ssn=hash", "policy.hashKey=" + text));

        assertThat(settings.config().tables().get(0).policy().hashKey()).contains(new Secret(text));
    }

    @Test
    void aConnectorThatIsPastItsStartCanStillBeChanged() throws IOException {
        ShiftingTable table = new ShiftingTable(folder.resolve("t"), 1, false);
        table.append(1);
        assertThat(mistakesIn(properties())).extractingByKey("feed").asString().contains("FEED_OFF", "feed=auto");

        table.setFeed(true);
        table.cleanLog();
        assertThat(mistakesIn(properties("from=1"))).isEmpty();
    }

    @Test
    void aFolderThatCannotBeListedAndASharedTopicAreMistakes() {
        properties();

        assertThat(mistakesIn(new FakeWorker("discover.location=" + folder.resolve("none"), "topic=t").properties))
                .containsOnlyKeys("discover.location");
        assertThat(mistakesIn(new FakeWorker("discover.location=" + folder, "topic=t", "keys=id").properties))
                .containsOnlyKeys("topic");
        assertThat(mistakesIn(
                        new FakeWorker("discover.location=" + folder, "topic.prefix=p", "keys=id", "tables.x.topic=p.t")
                                .properties))
                .containsOnlyKeys("topic.prefix");
    }

    @Test
    void secretsAreOfTheTypePassword() {
        assertThat(new DeltaSourceConnector().config().configKeys().values())
                .filteredOn(key -> key.type == ConfigDef.Type.PASSWORD)
                .extracting(key -> key.name)
                .containsExactlyInAnyOrder(
                        "policy.hashKey",
                        "storage.secretKey",
                        "storage.sessionToken",
                        "storage.accountKey",
                        "unityCatalog.token",
                        "unityCatalog.clientSecret",
                        "glue.secretKey",
                        "glue.sessionToken");
    }

    @Test
    void theManualHasEveryProperty() throws IOException {
        String manual = Files.readString(Path.of("../docs/connect.md"));

        assertThat(Property.ALL)
                .allSatisfy(property -> assertThat(manual)
                        .containsAnyOf(
                                "`" + property.name(),
                                "`" + property.name().replaceFirst("^(storage|unityCatalog|glue|remoteShares)\\.", "")
                                        + "`"));
    }
}
