package io.deltafeed.interop;

import static io.deltafeed.soak.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.broker.Loopback;
import io.deltafeed.core.Json;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.ServerProcess;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TestParquet;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The recipe's mirror, through a real Connect worker and Debezium's JDBC sink, of Spark's table with every type. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class PostgresMirrorRun {
    private static final Map<String, String> TOPICS = Map.of("avro", "by_avro", "connect-json", "by_json");
    private static final Set<String> NESTED = Set.of("rec", "arr", "recs", "m", "mm");

    @TempDir
    Path folder;

    private final int workerPort = Loopback.freePort();
    private Path table;
    private Postgres postgres;
    private ServerProcess worker;

    /** What the table holds, by id, as the corpus's answers spell it. */
    private final Map<Integer, ObjectNode> expected = new TreeMap<>();

    @Test
    void bothFormatsMirrorEveryTypeThroughChangesANewColumnAndVacuum() throws Exception {
        table = Corpus.unpack("all-types", folder);
        Path later = Files.createDirectories(folder.resolve("later"));
        for (int version = 5; version <= 6; version++) {
            Files.move(commitFile(version), later.resolve(version + ".json"));
        }
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker);
                Postgres database = new Postgres();
                ServerProcess connect = startWorker(broker)) {
            postgres = database;
            worker = connect;
            JsonNode recipe = Json.MAPPER
                    .valueToTree(new Yaml().load(Programs.recipe("recover: snapshot")))
                    .at("/shares/0/schemas/0/tables/0");
            TOPICS.forEach((format, topic) -> {
                ObjectNode publish = (ObjectNode) recipe.get("publish").deepCopy();
                publish.withObject("rows")
                        .put("topic", topic)
                        .put("format", format)
                        .putNull("nan");
                deployment.add(topic, table, Map.of()).putAll(Map.of("publish", publish, "keys", recipe.get("keys")));
            });
            deployment.save(Apicurio.SETTINGS);
            DeltafeedProcess publisher = deployment.publish();
            deployment.awaitVersions(Map.of("by_avro", 4L, "by_json", 4L));
            startSinks();
            IntStream.rangeClosed(0, 4).forEach(this::expectChangesOf);
            awaitMirrors("the snapshot");

            for (int version = 5; version <= 6; version++) {
                Files.move(later.resolve(version + ".json"), commitFile(version));
                expectChangesOf(version);
                awaitMirrors("version " + version);
            }

            commit(7, metadataWithVariant(), add("a.parquet", 6, 7, 8));
            awaitMirrors("an added column");

            publisher.terminate();
            commit(8, TestLog.remove("a.parquet"), add("b.parquet", 7, 9));
            List.of(6, 8).forEach(expected::remove);
            Files.delete(table.resolve("a.parquet"));
            deployment.publish().awaitOutput("recovers with a snapshot of version 8");
            awaitMirrors("the recovery");
        }
    }

    private ServerProcess startWorker(EmbeddedBroker broker) throws IOException {
        Path settings = Files.writeString(folder.resolve("worker.properties"), """
                bootstrap.servers=%s
                listeners=http://127.0.0.1:%d
                plugin.path=%s
                plugin.discovery=hybrid_warn
                offset.storage.file.filename=offsets
                key.converter=org.apache.kafka.connect.json.JsonConverter
                value.converter=org.apache.kafka.connect.json.JsonConverter
                """.formatted(
                        broker.bootstrapServers(), workerPort, Programs.HOME.resolve("plugins")));
        return new ServerProcess(
                List.of(
                        Programs.JAVA,
                        "-Xmx512m",
                        "-XX:TieredStopAtLevel=1",
                        "-Duser.timezone=UTC",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                        "-cp",
                        Programs.HOME.resolve("connect") + "/*",
                        "org.apache.kafka.connect.cli.ConnectStandalone",
                        settings.toString()),
                Map.of(),
                folder.resolve("worker"));
    }

    private void startSinks() throws IOException {
        for (Map.Entry<String, String> sink : TOPICS.entrySet()) {
            String converter = Programs.recipe(sink.getKey().equals("avro") ? "AvroConverter" : "JsonConverter")
                    .replace("http://localhost:8081", Apicurio.ADDRESS);
            Properties settings = new Properties();
            settings.load(new StringReader(Programs.recipe("JdbcSinkConnector")
                            .replace("localhost:5432", "127.0.0.1:" + postgres.port)
                            .replace("orders", sink.getValue())
                    + converter
                    + converter.replace("value.", "key.")));
            worker.await(() -> Programs.send(
                                    "PUT",
                                    "http://127.0.0.1:" + workerPort + "/connectors/" + sink.getValue() + "/config",
                                    settings)
                            / 100
                    == 2);
        }
    }

    private void awaitMirrors(String after) {
        for (String topic : TOPICS.values()) {
            await().atMost(Duration.ofSeconds(40)).untilAsserted(() -> {
                List<JsonNode> mirror = postgres.rows(topic);
                assertThat(mirror)
                        .as(() -> topic + " after " + after + "\n" + worker.output())
                        .extracting(row -> row.get("id").asInt())
                        .containsExactlyElementsOf(expected.keySet());
                for (JsonNode row : mirror) {
                    expected.get(row.get("id").asInt()).forEachEntry((column, value) -> {
                        boolean isLost =
                                topic.equals("by_json") && value.stringValue("").equals("NaN");
                        assertThat(spell(column, row.required(column)))
                                .as("%s of row %s in %s after %s", column, row.get("id"), topic, after)
                                .isEqualTo(isLost ? "null" : spell(column, value));
                    });
                }
            });
        }
    }

    /** One spelling for what PostgreSQL prints and for what the answers have. */
    private static String spell(String column, JsonNode value) {
        if (value.isNull() || NESTED.contains(column) || column.equals("v")) {
            return value.isObject() && column.equals("m")
                    ? value.propertyStream()
                            .map(entry -> "[\"" + entry.getKey() + "\"," + entry.getValue() + "]")
                            .collect(Collectors.joining(",", "[", "]"))
                    : value.toString();
        }
        String text = value.asString();
        return switch (column) {
            case "d9", "d18", "d38" -> new BigDecimal(text).stripTrailingZeros().toPlainString();
            case "f32" -> Float.toString(Float.parseFloat(text) + 0f);
            case "f64" -> Double.toString(Double.parseDouble(text) + 0.0);
            case "ts", "ntz" -> LocalDateTime.parse(text.replace("Z", "")).toString();
            case "bin" ->
                text.startsWith("\\x")
                        ? Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text.substring(2)))
                        : text;
            default -> text;
        };
    }

    private void expectChangesOf(int version) {
        for (JsonNode change : Corpus.answers("all-types").at("/changes/" + version)) {
            ObjectNode row = (ObjectNode) change;
            String type = row.remove("_change_type").asString();
            if (!type.equals("update_preimage")) {
                expected.compute(row.get("id").asInt(), (id, old) -> type.equals("delete") ? null : row);
            }
        }
    }

    private String metadataWithVariant() throws IOException {
        String metadata = Files.readAllLines(commitFile(0)).stream()
                .filter(line -> line.startsWith("{\"metaData\""))
                .findFirst()
                .orElseThrow();
        ObjectNode action = (ObjectNode) Json.MAPPER.readTree(metadata);
        ObjectNode schema = (ObjectNode)
                Json.MAPPER.readTree(action.at("/metaData/schemaString").asString());
        schema.withArray("fields")
                .addObject()
                .put("name", "v")
                .put("type", "variant")
                .put("nullable", true)
                .putObject("metadata");
        action.withObject("metaData").put("schemaString", schema.toString());
        return action.toString();
    }

    /** Each row has its id as a variant of one byte, and as the microseconds of its timestamp. */
    private String add(String file, int... ids) {
        long size = TestParquet.write(
                table.resolve(file),
                "optional int32 id; optional int64 ts (TIMESTAMP(MICROS,true)); optional group v { required binary metadata; required binary value; }",
                settings -> {},
                Arrays.stream(ids)
                        .<Consumer<Group>>mapToObj(id -> row -> row.append("id", id)
                                .append("ts", (long) id)
                                .addGroup("v")
                                .append("metadata", Binary.fromConstantByteArray(new byte[] {1, 0, 0}))
                                .append("value", Binary.fromConstantByteArray(new byte[] {12, (byte) id})))
                        .toList());
        Arrays.stream(ids)
                .forEach(id -> expected.put(
                        id,
                        Json.MAPPER
                                .createObjectNode()
                                .put("id", id)
                                .put("ts", "1970-01-01T00:00:00.00000" + id + "Z")
                                .put("v", id)
                                .putNull("str")));
        return TestLog.action(
                "add",
                Map.of(
                        "path",
                        file,
                        "partitionValues",
                        Map.of(),
                        "size",
                        size,
                        "modificationTime",
                        0,
                        "dataChange",
                        true));
    }

    private void commit(int version, String... actions) throws IOException {
        Files.move(Files.write(folder.resolve("draft"), List.of(actions)), commitFile(version));
    }

    private Path commitFile(int version) {
        return new TestLog(table).file(version);
    }
}
