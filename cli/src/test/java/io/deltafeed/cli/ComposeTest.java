package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.broker.Loopback;
import io.deltafeed.core.Json;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Launcher;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import kafka.server.KafkaConfig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Runs the compose file's own commands and configuration as local processes. Only addresses are replaced. */
@Tag("slow")
class ComposeTest {
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final String KAFKA_INSIDE = "kafka:19092";

    @TempDir
    Path folder;

    private final String sharingPort = String.valueOf(Loopback.freePort());
    private ComposeFile compose;
    private String kafka;

    @Test
    void everyPortIsBoundToLoopback() throws IOException {
        compose = new ComposeFile(Map.of());
        assertThat(compose.services())
                .flatMap(service -> compose.list(service, "/ports"))
                .hasSize(4)
                .allMatch(port -> port.toString().startsWith("127.0.0.1:"));
    }

    @Test
    void kafkaAcceptsItsSettingsAndAdvertisesAnAddressToEachSide() throws IOException {
        compose = new ComposeFile(Map.of("KAFKA_PORT", "29092"));
        Map<String, String> properties = compose.brokerProperties();

        KafkaConfig broker = new KafkaConfig(properties, false);

        assertThat(broker.values()).containsKeys(properties.keySet().toArray(String[]::new));
        assertThat(properties.get("advertised.listeners")).contains("HOST://localhost:29092", KAFKA_INSIDE);
        assertThat(properties.get("listeners")).contains("HOST://:9092");
        assertThat(compose.list("kafka", "/ports")).containsExactly("127.0.0.1:29092:9092");
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "The health check is a bash script")
    void changesFlowFromTheWriterToHttpAndToKafka() throws Exception {
        Map<String, String> store = new ComposeFile(Map.of()).environment("s3");
        try (S3Server s3 = S3Server.start(store.get("S3PROXY_IDENTITY"), store.get("S3PROXY_CREDENTIAL"));
                EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"))) {
            compose = new ComposeFile(Map.of("S3_PORT", "" + s3.endpoint().getPort(), "SHARING_PORT", sharingPort));
            kafka = broker.bootstrapServers();
            try (DeltafeedProcess creation = up(container("create-table"))) {
                assertThat(creation.awaitExit().status()).as(creation::toString).isZero();
            }
            Container server = container("query-service");
            Container first = container("publisher");
            Container second = container("publisher");
            assertThat(isHealthy(server)).isFalse();
            try (DeltafeedProcess writer = up(container("writer"));
                    DeltafeedProcess serving = up(server);
                    DeltafeedProcess publishing = up(first);
                    DeltafeedProcess scaled = up(second)) {
                awaitHealth(server, serving);
                awaitHealth(first, publishing);
                awaitHealth(second, scaled);

                JsonNode file = firstFileOfVersionOne();
                String url = file.findValue("path").asString();
                assertThat(url).startsWith("http://localhost:" + s3.endpoint().getPort() + "/lake/orders/");
                assertThat(get(HttpRequest.newBuilder(URI.create(url))).body()).startsWith("PAR1");
                awaitRecord(file.required("id").asString(), "tail", "orders", "--json");
                awaitRecord("\"op\":\"c\"", "tail", "orders", "--json", "--rows");
                assertThat(writer.isAlive()).as(writer::toString).isTrue();
            }
        }
    }

    private record Container(String service, Launcher launcher, Map<String, String> ports) {}

    private Container container(String service) throws IOException {
        Map<String, String> ports = Map.of("8080", sharingPort, "8081", String.valueOf(Loopback.freePort()));
        String config = Files.readString(ComposeFile.PROJECT.resolve("docker/deltafeed.yaml"));
        config = replaced(config, "host: 0.0.0.0", "host: 127.0.0.1");
        config = replaced(config, KAFKA_INSIDE, kafka);
        config = replaced(config, "port: 8080\n", "port: " + ports.get("8080") + "\n");
        config = replaced(config, "port: 8081\n", "port: " + ports.get("8081") + "\n");
        Path workingFolder = Files.createTempDirectory(folder, service);
        Files.writeString(workingFolder.resolve("deltafeed.yaml"), config);

        Map<String, String> environment = compose.environment(service);
        environment.compute("AWS_ENDPOINT_URL", (name, url) -> replaced(url, "//s3:", "//127.0.0.1:"));
        // It would win, if whoever runs the tests has set it.
        environment.put("AWS_ENDPOINT_URL_S3", environment.get("AWS_ENDPOINT_URL"));
        Launcher launcher = DeltafeedProcess.in(workingFolder);
        environment.forEach(launcher::env);
        return new Container(service, launcher, ports);
    }

    private static String replaced(String text, String inside, String local) {
        assertThat(text).contains(inside);
        return text.replace(inside, local);
    }

    private DeltafeedProcess up(Container container) {
        return container
                .launcher()
                .start(compose.list(container.service(), "/command").toArray(String[]::new));
    }

    /** The topic may not exist yet, which fails the command. */
    private void awaitRecord(String text, String... command) throws IOException {
        Launcher cli = container("cli").launcher();
        await().atMost(Duration.ofMinutes(3))
                .untilAsserted(() -> assertThat(cli.run(command).out()).contains(text));
    }

    private void awaitHealth(Container container, DeltafeedProcess process) {
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(300))
                .until(() -> {
                    assertThat(process.isAlive()).as(process::toString).isTrue();
                    return isHealthy(container);
                });
    }

    private boolean isHealthy(Container container) throws Exception {
        List<String> test = compose.list(container.service(), "/healthcheck/test");
        String script =
                ComposeFile.PROJECT.resolve("docker").resolve(test.get(1)).toString();
        return new ProcessBuilder("bash", script, container.ports().get(test.get(2)), test.get(3))
                        .start()
                        .waitFor()
                == 0;
    }

    /** Waits for it, if the writer has not got that far. */
    private JsonNode firstFileOfVersionOne() throws Exception {
        URI url = URI.create("http://localhost:" + sharingPort
                + "/delta-sharing/shares/shop/schemas/default/tables/orders/changes?waitSeconds=60&startingVersion=1");
        HttpResponse<String> reply = get(HttpRequest.newBuilder(url)
                .header("Authorization", "Bearer local-token")
                .header("delta-sharing-capabilities", "responseformat=delta"));
        assertThat(reply.statusCode()).as(reply::body).isEqualTo(200);
        return Json.MAPPER.readTree(reply.body().lines().toList().get(2)).required("file");
    }

    private static HttpResponse<String> get(HttpRequest.Builder request) throws Exception {
        return HTTP.send(request.build(), BodyHandlers.ofString());
    }
}
