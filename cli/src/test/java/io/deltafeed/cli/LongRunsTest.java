package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.FakeRegistry;
import io.deltafeed.testkit.ShiftingTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A command that runs for long notices when less may leave. */
@Tag("slow")
class LongRunsTest {
    @TempDir
    Path folder;

    @Test
    void followingEndsOnceTheCatalogClosesTheTable() throws IOException {
        ShiftingTable table = new ShiftingTable(folder.resolve("orders"), 1, true);
        table.append(1);
        try (FakeCatalog catalog = new FakeCatalog()) {
            FakeCatalog.Table orders = catalog.register(
                    "orders",
                    table.root(),
                    entry -> entry.capabilities = List.of("HAS_DIRECT_EXTERNAL_ENGINE_READ_SUPPORT"));
            Files.writeString(
                    folder.resolve("deltafeed.yaml"),
                    "unityCatalog: {url: '%s', credentials: own, checkIntervalSeconds: 1}".formatted(catalog.url()));
            try (DeltafeedProcess command =
                    DeltafeedProcess.in(folder).start("changes", "uc://main.sales.orders", "--from", "0", "--follow")) {
                command.awaitOutput("note-");
                orders.capabilities = List.of();

                assertThat(command.awaitExit())
                        .matches(result -> result.status() == 1 && result.err().contains("closed to outside engines"));
            }
        }
    }

    @Test
    void publishingOnceObeysAPolicyThatComesWhileItRuns() throws IOException {
        new ShiftingTable(folder.resolve("t"), 1, true).append(3);
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                FakeRegistry registry = new FakeRegistry(null);
                Deployment deployment = new Deployment(folder, broker)) {
            String more = "schemaRegistry: {url: '" + registry.url() + "'}";
            Map<String, Object> table =
                    deployment.add("t", folder.resolve("t"), Map.of("rows", Map.of("keys", "id", "format", "avro")));
            deployment.save(more);
            registry.failWith = 503;
            DeltafeedProcess once = deployment.publish("--once");
            once.awaitOutput("REGISTRY_UNAVAILABLE");

            table.put("policy", Map.of("exclude", "ssn"));
            deployment.save(more);
            once.awaitOutput("heals by itself");
            registry.failWith = 0;

            assertThat(once.awaitExit().status()).isZero();
            List<String> events = new ArrayList<>();
            deployment.read(deployment.rowsTopic("t"), record -> events.add(record.value()));
            assertThat(events).isNotEmpty().noneMatch(event -> event.contains("ssn"));
        }
    }
}
