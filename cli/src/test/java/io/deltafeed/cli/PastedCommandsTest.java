package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.broker.Loopback;
import io.deltafeed.core.Json;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Launcher;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "The commands are quoted for a POSIX shell")
@Tag("slow")
class PastedCommandsTest {
    private static final ConditionFactory PATIENTLY =
            await().atMost(Duration.ofMinutes(3)).ignoreExceptions();

    private final int port = Loopback.freePort();

    @TempDir
    Path folder;

    @Test
    void everyPlaceOffersOneCommandThatWorksInAnotherFolder() throws IOException {
        Path home = Files.createDirectory(folder.resolve("it's $(mine)"));
        TestLog.create(home.resolve("t")).append(1);
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"))) {
            String settings = """
                    kafka: {bootstrap.servers: '%s'}
                    publisher: {name: %%s, port: %s, checkpointPartitions: 1}
                    shares: [{name: s, schemas: [{name: d, tables: [{name: t, location: t, publish: {urls: location%%s}}]}]}]
                    """.formatted(broker.bootstrapServers(), port);
            Path file = Files.writeString(home.resolve("lake.yaml"), settings.formatted("a", ""));
            try (DeltafeedProcess publisher = DeltafeedProcess.in(home).start("publish", "-c", "lake.yaml")) {
                awaitState("current");
                Files.writeString(file, settings.formatted("a", ", topic: another"));
                awaitState("stopped");

                String command =
                        get("/page.json").at("/feeds/0/problemCommands/0").stringValue();
                assertThat(command).startsWith("deltafeed checkpoint move s.d.t --to current --config '/");
                assertThat(get("/status").at("/tables/0/problem/message").stringValue())
                        .contains(command);
                PATIENTLY.until(() -> publisher.err().contains(command));
                PATIENTLY.until(() -> Commands.run("status", "-c", file).out().contains(command));
                assertThat(Commands.run("check", "-c", file).out()).contains(command);

                paste(command + " --yes");
                awaitState("current");

                Path earlier = Files.copy(file, home.resolve("earlier.yaml"));
                Files.writeString(file, settings.formatted("b", ", topic: another"));
                PATIENTLY.untilAsserted(
                        () -> assertThat(Commands.run("status", "-c", earlier).out())
                                .containsPattern("Restart pending: \\S+ keeps its earlier publisher.name until"));
                assertThat(get("/status").get("restartPending")).hasToString("[\"publisher.name\"]");
            }
        }
    }

    @Test
    void theImagesVariableIsOnlyTheDefaultOfTheHost() throws IOException {
        TestLog.create(folder.resolve("t"));
        Launcher image = DeltafeedProcess.in(folder).env("DELTAFEED_PUBLISHER_HOST", "localhost");
        for (String host : List.of("", "127.0.0.1")) {
            Files.writeString(folder.resolve("deltafeed.yaml"), """
                    kafka: {bootstrap.servers: '127.0.0.1:%s'}
                    publisher: {port: %s%s}
                    shares: [{name: s, schemas: [{name: d, tables: [{name: t, location: t, publish: {urls: location}}]}]}]
                    """.formatted(
                            Loopback.freePort(), port, host.isEmpty() ? "" : ", host: " + host));
            try (DeltafeedProcess publisher = image.start("publish")) {
                assertThat(publisher.awaitOutput("are at http://(\\S+):").group(1))
                        .isEqualTo(host.isEmpty() ? "localhost" : host);
            }
        }
    }

    /** The shell's function {@code deltafeed} runs this build. */
    private void paste(String command) throws IOException {
        Launcher elsewhere = DeltafeedProcess.in(Files.createDirectory(folder.resolve("elsewhere")));
        List<String> shell = new ArrayList<>(
                List.of("bash", "-c", "java=(\"$@\"); deltafeed() { \"${java[@]}\" \"$@\"; }; " + command, "bash"));
        shell.addAll(elsewhere.command());
        try (DeltafeedProcess pasted = elsewhere.startProgram(shell)) {
            assertThat(pasted.awaitExit().status()).as(pasted::toString).isZero();
        }
    }

    private void awaitState(String state) {
        PATIENTLY.until(() -> get("/status").at("/tables/0/state").stringValue(), state::equals);
    }

    private JsonNode get(String path) throws IOException {
        try (InputStream in =
                URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
            return Json.MAPPER.readTree(new String(in.readAllBytes(), UTF_8));
        }
    }
}
