package io.deltafeed.interop;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.testkit.ConnectWorker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One distributed worker mirrors Spark's table with every type: the connector's zip, Apicurio's Avro converter and Debezium's JDBC sink. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class ConnectMirrorRun {
    private static final String TOPIC = "by_connector";

    @TempDir
    Path folder;

    @Test
    void everyTypeIsMirroredThroughChangesAndANewColumn() throws Exception {
        AllTypesTable table = new AllTypesTable(folder);
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Postgres postgres = new Postgres();
                ConnectWorker worker = startWorker(broker)) {
            worker.put(
                    "source",
                    Programs.properties(
                            """
                    location=%s
                    topic=%s
                    keys=id
                    from=snapshot
                    nested=json
                    exactly.once.support=required
                    key.converter.apicurio.registry.auto-register=true
                    value.converter.apicurio.registry.auto-register=true
                    """.formatted(table.root(), TOPIC) + Programs.converterRecipe("AvroConverter")));
            worker.put(TOPIC, postgres.sinkOf(TOPIC, "AvroConverter"));
            Consumer<String> check =
                    after -> table.awaitMirror(postgres, TOPIC, false, () -> after + "\n" + worker.process());

            check.accept("the snapshot");
            table.change(check);
        }
    }

    /** The converter has no service manifest, so the worker must scan for it. */
    private ConnectWorker startWorker(EmbeddedBroker broker) throws IOException {
        ConnectWorker.Cluster cluster = ConnectWorker.cluster(Path.of(".."), folder, broker.bootstrapServers());
        return cluster.with("plugin.path", cluster.plugins() + "," + Programs.HOME.resolve("plugins"))
                .with("plugin.discovery", "hybrid_warn")
                .jvmFlags("-Xmx512m", "-XX:TieredStopAtLevel=1", "-Duser.timezone=UTC")
                .start();
    }
}
