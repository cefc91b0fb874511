package io.deltafeed.interop;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.broker.Loopback;
import io.deltafeed.core.Json;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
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

    @TempDir
    Path folder;

    private final int workerPort = Loopback.freePort();
    private AllTypesTable table;
    private Postgres postgres;
    private ServerProcess worker;

    @Test
    void bothFormatsMirrorEveryTypeThroughChangesANewColumnAndVacuum() throws Exception {
        table = new AllTypesTable(folder);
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
                deployment
                        .add(topic, table.root(), Map.of())
                        .putAll(Map.of("publish", publish, "keys", recipe.get("keys")));
            });
            deployment.save(Apicurio.SETTINGS);
            DeltafeedProcess publisher = deployment.publish();
            deployment.awaitVersions(Map.of("by_avro", 4L, "by_json", 4L));
            startSinks();
            awaitMirrors("the snapshot");
            table.change(this::awaitMirrors);

            publisher.terminate();
            table.rewriteAndVacuum();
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
            Map<String, String> settings =
                    postgres.sinkOf(sink.getValue(), sink.getKey().equals("avro") ? "AvroConverter" : "JsonConverter");
            worker.await(() -> Programs.send(
                                    "PUT",
                                    "http://127.0.0.1:" + workerPort + "/connectors/" + sink.getValue() + "/config",
                                    settings)
                            / 100
                    == 2);
        }
    }

    private void awaitMirrors(String after) {
        TOPICS.values()
                .forEach(topic -> table.awaitMirror(
                        postgres, topic, topic.equals("by_json"), () -> after + "\n" + worker.output()));
    }
}
