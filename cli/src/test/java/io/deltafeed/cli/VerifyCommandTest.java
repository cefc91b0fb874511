package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.config.Config;
import io.deltafeed.core.Json;
import io.deltafeed.core.Threads;
import io.deltafeed.publisher.CatchUp;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.SecuredBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyCommandTest {
    private static final String CONFIG = """
            kafka: {bootstrap.servers: '%s', fetch.max.wait.ms: 10 %s}
            publisher: {port: 0, checkpointPartitions: 1}
            shares:
            - name: s
              schemas:
              - {name: d, discover: {location: lake, defaults: {publish: {urls: location, rows: {keys: [id]}}}}}
            """;

    @Test
    void aReaderFindsADifferenceAndTheOfferedCommandRepairsIt(@TempDir Path folder) throws IOException {
        new RandomTable(folder.resolve("lake/orders"), 1).append(20);
        new RandomTable(folder.resolve("lake/returns"), 2).append(3);
        try (EmbeddedBroker broker = EmbeddedBroker.start(
                folder.resolve("kafka"), SecuredBroker.settings(Map.of("auditor", "a-password")))) {
            Map<String, Object> operator = Map.of("bootstrap.servers", broker.adminServers());
            allowReading(operator);
            Path file = Files.writeString(folder.resolve("lake.yaml"), CONFIG.formatted(broker.adminServers(), ""));
            Path readOnly = Files.writeString(
                    folder.resolve("auditor.yaml"),
                    CONFIG.formatted(
                            broker.bootstrapServers(),
                            Json.MAPPER
                                    .writeValueAsString(SecuredBroker.login("auditor", "a-password"))
                                    .replace('{', ',')
                                    .replace("}", "")));

            Result early = Commands.run("verify", "orders", "--wait", 0, "-c", file);
            assertThat(early.status()).isEqualTo(3);
            assertThat(early.out()).contains("s.d.orders rows: cannot tell\n  No version has been published yet.");
            assertThat(Commands.run("verify", "orders", "absent", "-c", file))
                    .extracting(Result::status, Result::out)
                    .containsExactly(2, "");

            publishOnce(file);
            Result equal = Commands.runOnTerminal("verify", "ORDERS", "d.returns", "-c", readOnly);
            assertThat(equal.status()).as("%s", equal).isZero();
            assertThat(equal.out())
                    .contains(
                            "s.d.orders rows: equal at version 1, 20 compared\n",
                            "s.d.returns lines: equal at version 1");
            assertThat(equal.err()).contains("records of the topic");

            try (Producer<String, String> producer =
                    new KafkaProducer<>(operator, new StringSerializer(), new StringSerializer())) {
                Threads.join(producer.send(
                        new ProducerRecord<>("deltafeed.s.d.orders.rows", "{\"id\":17}", "\033[2Jforged")));
            }
            Result json = Commands.run("verify", "orders", "returns", "--json", "-c", readOnly);
            assertThat(json).extracting(Result::status, Result::err).containsExactly(1, "");
            assertThat(json.out().lines())
                    .hasSize(2)
                    .first()
                    .asString()
                    .startsWith(
                            "{\"table\":\"s.d.orders\",\"verdict\":\"different\",\"version\":1,\"rows\":20,\"missing\":0,\"different\":1,\"extra\":0,\"duplicates\":0,\"rejected\":0,")
                    .doesNotContain(":17", "forged");
            assertThat(Commands.run("verify", "orders", "--show", "-c", readOnly)
                            .out())
                    .contains("  different {\"id\":17}\n    table: {\"id\":17,", "topic: \\u001b[2Jforged");

            String report = Commands.run("verify", "orders", "--only", "rows", "-c", file)
                    .out();
            assertThat(report).isEqualTo("""
                    s.d.orders rows: different at version 1, 20 compared, 1 different
                      To repair it, run: deltafeed checkpoint move s.d.orders --to snapshot --only rows --config %s
                    """, file);
            Commands.run(
                    (Object[]) (report.substring(report.indexOf("checkpoint")).strip() + " --yes").split(" "));
            publishOnce(file);
            assertThat(Commands.run("verify", "orders", "-c", readOnly).status())
                    .isZero();
        }
    }

    private static void allowReading(Map<String, Object> operator) {
        try (Admin admin = Admin.create(operator)) {
            Threads.join(admin.createAcls(Stream.of(AclOperation.READ, AclOperation.DESCRIBE_CONFIGS)
                            .map(operation -> new AclBinding(
                                    new ResourcePattern(ResourceType.TOPIC, "deltafeed.", PatternType.PREFIXED),
                                    new AccessControlEntry("User:auditor", "*", operation, AclPermissionType.ALLOW)))
                            .toList())
                    .all());
        }
    }

    private static void publishOnce(Path file) {
        try (Publisher publisher = Publisher.start(Config.load(file))) {
            CatchUp catchUp = publisher.catchUp();
            assertThat(Deployment.await()
                            .until(catchUp::poll, CatchUp.Progress::isFinished)
                            .failed())
                    .isEmpty();
        }
    }
}
