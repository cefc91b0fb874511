package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.soak.Audit;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code publish} as a real process, and the commands that operate it. */
@Tag("slow")
class PublishCommandsTest {
    static EmbeddedBroker broker;

    @TempDir
    Path folder;

    @AutoClose
    Deployment deployment;

    @BeforeAll
    static void startBroker(@TempDir Path data) {
        broker = EmbeddedBroker.start(data);
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @BeforeEach
    void create() {
        deployment = new Deployment(folder, broker);
        deployment.kafka.putAll(Map.of("session.timeout.ms", "3000", "heartbeat.interval.ms", "300"));
    }

    private TestLog add(String table) {
        TestLog log = TestLog.create(folder.resolve(table));
        log.append(2);
        deployment.add(table, log.root(), Map.of("topic", folder.getFileName() + "." + table));
        return log;
    }

    private void awaitInsideAVersion(String table) {
        Deployment.await().until(() -> {
            Checkpoint checkpoint = deployment.checkpoint(table);
            return checkpoint != null && checkpoint.position() != null;
        });
    }

    @Test
    @Tag("slow")
    void topicsEqualTheChangesOverHttpAfterAKillAndAfterASecondRun() throws Exception {
        List<String> corpus =
                Corpus.names().stream().filter(table -> !table.equals("no-cdf")).toList();
        corpus.forEach(table -> deployment.add(table, Corpus.unpack(table, folder), Map.of()));
        add("large").append(100_000);
        deployment.save("");

        DeltafeedProcess killed = deployment.publish();
        awaitInsideAVersion("large");
        killed.kill();
        for (int run = 0; run < 2; run++) {
            Result once = deployment.publish("--once").awaitExit();
            assertThat(once.status()).as(once.err()).isZero();
        }

        assertThat(deployment.audit("large")).matches(Audit::isExact);
        for (String table : corpus) {
            assertThat(deployment.audit(table)).as(table).matches(Audit::isExact);
        }
    }

    @Test
    @Tag("slow")
    void aFrozenPublisherIsReplacedAndWritesNothingTwiceWhenItWakes() throws Exception {
        TestLog log = add("t");
        log.append(80_000);
        deployment.save("");
        DeltafeedProcess frozen = deployment.publish();
        awaitInsideAVersion("t");
        frozen.signal("STOP");

        DeltafeedProcess successor = deployment.publish();
        long whileFrozen = log.append(1);
        Deployment.await().until(() -> deployment.version("t") == whileFrozen);
        frozen.signal("CONT");
        successor.awaitOutput("owns 4 of 8");
        assertThat(successor.terminate().status()).isZero();
        long afterwards = log.append(1);
        Deployment.await().until(() -> deployment.version("t") == afterwards);

        assertThat(deployment.audit("t")).matches(Audit::isExact);
    }

    @Test
    void aStopShowsInTheLogAndTheStatusAndTheCommandsGetItGoing() throws Exception {
        add("healthy");
        TestLog log = add("orders");
        log.commit(TestLog.metadata("id", Map.of()));
        log.commit(TestLog.metadata("id", TestLog.FEED_ON), TestLog.add("later.parquet"));
        Path config = deployment.save("");
        Files.writeString(config, Files.readString(config).replace(".orders\"}", ".orders\",\"from\":0}"));

        Result once = deployment.publish("--once").awaitExit();
        assertThat(once.status()).isEqualTo(1);
        assertThat(once.err().lines().filter(line -> line.contains("stopped")))
                .singleElement()
                .asString()
                .contains(
                        "s.d.orders stopped after version 1",
                        "off at version 2",
                        "checkpoint move s.d.orders --to snapshot");

        assertThat(Commands.run("status", "-c", config).out())
                .containsPattern("s.d.healthy +current +1 +1 +-")
                .containsPattern("s.d.orders +stopped +1 +3 +2 ")
                .contains("off at version 2", "No publisher is running.");
        assertThat(Json.MAPPER
                        .readTree(Commands.run("status", "--json", "-c", config).out())
                        .at("/tables/1/problem/code")
                        .asString())
                .isEqualTo("FEED_OFF");

        Result unconfirmed = Commands.run("checkpoint", "move", "orders", "--to", "snapshot", "-c", config);
        assertThat(unconfirmed.status()).isEqualTo(1);
        assertThat(unconfirmed.out()).contains("versions 2 to 3 are skipped", "--yes");
        assertThat(Commands.run("checkpoint", "show", "orders", "-c", config).out())
                .contains("\"version\":1,", "\"lines\":{\"epoch\":0");

        assertThat(Commands.run("checkpoint", "move", "orders", "--to", "snapshot", "--yes", "-c", config)
                        .status())
                .isZero();
        assertThat(deployment.publish("--once").awaitExit().status()).isZero();
        assertThat(Commands.run("tail", "orders", "-c", config).out().lines())
                .hasSize(9)
                .last()
                .asString()
                .contains("s.d.orders", "v3");
        assertThat(Commands.run("tail", "orders", "--json", "-c", config).out().lines())
                .allMatch(line -> Json.MAPPER.readTree(line).isObject());
        assertThat(Commands.run("checkpoint", "reset", "healthy", "-y", "-c", config)
                        .out())
                .contains("Repeated: versions 0 to 1.", "Moved.");
    }

    @Test
    void aPausedTableIsLeftOutAndFailsNoCommand() throws Exception {
        deployment.add("held", TestLog.create(folder.resolve("held")).root(), Map.of("paused", true));
        Path config = deployment.save("");

        Result once = deployment.publish("--once").awaitExit();
        Result status = Commands.run("status", "--fail-on-stop", "-c", config);

        assertThat(List.of(once.status(), status.status())).as(once.err()).containsOnly(0);
        assertThat(once.err()).contains("s.d.held is paused, and was left out");
        assertThat(status.out()).contains("1 table: 1 paused.");
    }

    @Test
    void mistakesAreUsageErrors() {
        add("t");
        Path config = deployment.save("");

        assertThat(Commands.run("tail", "nope", "-c", config)).satisfies(result -> assertUsage(result, "s.d.t"));
        assertThat(Commands.run("tail", "t", "--rows", "-c", config))
                .satisfies(result -> assertUsage(result, "no 'rows'"));
        assertThat(Commands.run("checkpoint", "move", "t", "--to", "soon", "-c", config))
                .satisfies(result -> assertUsage(result, "'soon'"));
        assertThat(Commands.run("checkpoint", "move", "t", "--to", "9", "-c", config))
                .satisfies(result -> assertUsage(result, "after the latest"));
        assertThat(Commands.run("checkpoint", "move", "t", "--to", "current", "-c", config))
                .satisfies(result -> assertUsage(result, "no checkpoint"));
    }

    private static void assertUsage(Result result, String words) {
        assertThat(result.status()).as(result.err()).isEqualTo(2);
        assertThat(result.err()).contains(words);
    }
}
