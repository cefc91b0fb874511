package io.deltafeed.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * Runs the image as the compose file and the chart would. {@code docker/test-image} starts this in a network namespace
 * where {@code kafka} and {@code s3} are names of loopback, so no address or port has to be replaced.
 */
@EnabledIfSystemProperty(named = "image", matches = ".+", disabledReason = "docker/test-image runs this")
class ImageRun {
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final List<String> CHECK_ARCHIVE = List.of("/opt/deltafeed/check-archive");
    private static final String SHARES = "http://localhost:8080/delta-sharing/shares";

    @TempDir
    Path folder;

    private final List<ImageContainer> containers = new ArrayList<>();

    @AfterEach
    void removeContainers() {
        containers.forEach(ImageContainer::close);
    }

    @Test
    void startsFromItsArchiveAsUser10001OnAReadOnlyRoot() {
        ImageContainer container = container(Map.of(), List.of());

        assertThat(container.exec(List.of("id", "-u")).out()).isEqualTo("10001\n");
        assertThat(container.exec(List.of("touch", "/tmp/file")).err()).contains("Read-only file system");
        assertThat(container.exec(CHECK_ARCHIVE)).isEqualTo(new Result(0, "", ""));
        // The build runs that check with no memory limit, perhaps on a large machine.
        assertThat(container(Map.of("_JAVA_OPTIONS", "-XX:MaxRAM=256g -Xlog:class+load"), List.of())
                        .run("--version")
                        .out())
                .contains("io.deltafeed.cli.Main source: shared objects file");
    }

    @Test
    void theArchiveCheckFailsOnAnEmptyOrADamagedArchive() throws IOException {
        Path archive = Files.createFile(folder.resolve("classes.jsa"));
        Path copy = Files.createDirectory(folder.resolve("copy"));
        ImageContainer.output("chmod", "777", copy.toString());
        container(Map.of(), List.of(copy + ":/tmp")).exec(List.of("cp", "/opt/deltafeed/classes.jsa", "/tmp"));
        byte[] damaged = Files.readAllBytes(copy.resolve("classes.jsa"));
        damaged[damaged.length / 2] ^= 1;

        for (byte[] content : List.of(new byte[0], damaged)) {
            Files.write(archive, content);
            Result check = container(Map.of(), List.of(archive + ":/opt/deltafeed/classes.jsa:ro"))
                    .exec(CHECK_ARCHIVE);

            assertThat(check.status()).isNotZero();
            assertThat(check.err()).startsWith("check-archive: ");
        }
    }

    @Test
    void theComposeFileRunsWithoutAnyWritableFolder() throws Exception {
        ComposeFile defaults = new ComposeFile(Map.of());
        Map<String, String> store = defaults.environment("s3");
        Map<String, String> kafka = defaults.brokerProperties();
        kafka.put("log.dirs", folder.toString());
        try (S3Server s3 = S3Server.start(store.get("S3PROXY_IDENTITY"), store.get("S3PROXY_CREDENTIAL"));
                EmbeddedBroker unused = EmbeddedBroker.start(folder, kafka)) {
            ComposeFile compose =
                    new ComposeFile(Map.of("S3_PORT", "" + s3.endpoint().getPort()));
            for (String server : List.of("kafka", "s3")) {
                ImageContainer.output(healthCheck(compose, server).toArray(String[]::new));
            }
            succeed(service(compose, "create-table")
                    .start(compose.list("create-table", "/command"))
                    .awaitExit());
            List<DeltafeedProcess> running = new ArrayList<>();
            running.add(service(compose, "writer").start(compose.list("writer", "/command")));
            for (String name : List.of("query-service", "publisher")) {
                ImageContainer container = service(compose, name);
                assertThat(container.exec(healthCheck(compose, name)).status()).isNotZero();
                DeltafeedProcess process = container.start(compose.list(name, "/command"));
                running.add(process);
                whileAlive(process)
                        .until(() -> container.exec(healthCheck(compose, name)).status() == 0);
            }

            ImageContainer cli = service(compose, "cli");
            patiently()
                    .untilAsserted(
                            () -> assertThat(cli.run("tail", "orders", "--rows").out())
                                    .contains("insert"));
            assertThat(succeed(cli.run("status"))).contains("1 publisher is running");
            assertThat(succeed(cli.run("profile"))).contains("http://localhost:8080/delta-sharing");
            assertThat(get(SHARES + "/shop/schemas/default/tables/orders/rows?snapshot=true", "local-token")
                            .body())
                    .contains("\"customer\"");
            assertThat(cli.exec(List.of("healthcheck", "8080", "/delta-sharing/shares"))
                            .status())
                    .as("a health check that is answered with 401")
                    .isNotZero();
            for (DeltafeedProcess process : running) {
                succeed(ImageContainer.terminate(process));
            }
        }
    }

    @Test
    void theChartsPodsAnswerTheirProbesReloadASecretAndStop() throws Exception {
        try (S3Server s3 = S3Server.start();
                EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"))) {
            String config = s3.storageYaml()
                    + """
                    host: 0.0.0.0
                    signingKey: ${file:/run/secrets/keys/signing-key}
                    authorization: {bearerToken: "${file:/run/secrets/keys/token}"}
                    metrics: {bearerToken: "${file:/run/secrets/keys/metrics}"}
                    kafka: {bootstrap.servers: "%s"}
                    shares:
                      - name: shop
                        schemas:
                          - name: default
                            tables: [{name: orders, location: "%s", keys: [id], publish: {rows: {}}}]
                    """.formatted(broker.bootstrapServers(), s3.upload(Corpus.unpack("orders", folder), "orders"));
            Chart chart = Chart.render(folder, config, """
                    image: deltafeed
                    secrets: [keys]
                    env: [{name: AWS_EC2_METADATA_DISABLED, value: "true"}]
                    serviceMonitor: {enabled: true, token: {name: keys, key: metrics}}
                    """);
            Map<String, String> keys = new HashMap<>(
                    Map.of("signing-key", "a-signing-key-for-this-test", "token", "first", "metrics", "scraper"));
            writeSecret("keys", keys);
            writeSecret("lake-config", Map.of("deltafeed.yaml", chart.configuration()));
            ImageContainer cli = pod(chart, "publisher");
            assertThat(succeed(cli.run("check"))).contains("0 warnings");

            List<DeltafeedProcess> running = new ArrayList<>();
            for (String component : List.of("query-service", "publisher")) {
                JsonNode container = chart.container(component);
                DeltafeedProcess process = pod(chart, component).start(texts(container.required("args")));
                running.add(process);
                // This stands for the pod's address, since a service that listens only on 127.0.0.1 does not answer
                // there.
                String address = "http://127.0.0.2:" + container.requiredAt("/ports/0/containerPort");
                for (String probe : List.of("startupProbe", "livenessProbe", "readinessProbe")) {
                    String url = address
                            + container.at("/" + probe + "/httpGet/path").asString();
                    whileAlive(process).until(() -> get(url, "").statusCode() == 200);
                }
                JsonNode scrape =
                        chart.object("ServiceMonitor/lake-" + component).requiredAt("/spec/endpoints/0");
                String token = keys.getOrDefault(
                        scrape.at("/authorization/credentials/key").asString(""), "");
                assertThat(get(address + scrape.required("path").asString(), token)
                                .body())
                        .contains("deltafeed_configuration_rejected");
            }
            patiently().untilAsserted(() -> succeed(cli.run("verify", "orders")));

            assertThat(get(SHARES, "first").statusCode()).isEqualTo(200);
            keys.put("token", "second");
            writeSecret("keys", keys);
            patiently().until(() -> get(SHARES, "second").statusCode() == 200);
            assertThat(get(SHARES, "first").statusCode()).isEqualTo(401);

            succeed(cli.exec(texts(chart.container("query-service").requiredAt("/lifecycle/preStop/exec/command"))));
            for (DeltafeedProcess process : running) {
                Result end = ImageContainer.terminate(process);
                succeed(end);
                assertThat(end.err()).doesNotContain(keys.get("signing-key"), S3Server.SECRET_KEY);
            }
        }
    }

    private ImageContainer service(ComposeFile compose, String name) {
        return container(
                compose.environment(name),
                compose.list(name, "/volumes").stream()
                        .map(volume -> ComposeFile.PROJECT + volume.substring(".".length()))
                        .toList());
    }

    private static List<String> healthCheck(ComposeFile compose, String name) {
        List<String> test = compose.list(name, "/healthcheck/test");
        return test.subList(1, test.size());
    }

    /** A container with the pod's environment and mounts. A volume that is no Secret is an empty folder. */
    private ImageContainer pod(Chart chart, String component) throws IOException {
        Map<String, String> sources = new HashMap<>();
        JsonNode pod = chart.pod(component);
        for (JsonNode volume : pod.required("volumes")) {
            Path source = volume.has("secret")
                    ? folder.resolve(volume.requiredAt("/secret/secretName").asString())
                    : Files.createTempDirectory(folder, "empty");
            ImageContainer.output("chmod", "1777", source.toString());
            sources.put(volume.required("name").asString(), source.toString());
        }
        List<String> volumes = new ArrayList<>();
        for (JsonNode mount : chart.container(component).required("volumeMounts")) {
            volumes.add(sources.get(mount.required("name").asString()) + ":"
                    + mount.required("mountPath").asString()
                    + (mount.has("readOnly") ? ":ro" : ""));
        }
        Map<String, String> environment = new HashMap<>();
        for (JsonNode variable : chart.container(component).required("env")) {
            environment.put(
                    variable.required("name").asString(),
                    variable.required("value").asString());
        }
        return container(environment, volumes);
    }

    /** Writes as the kubelet does: each key is a link through {@code ..data}, and that link is replaced. */
    private void writeSecret(String name, Map<String, String> files) throws IOException {
        Path volume = Files.createDirectories(folder.resolve(name));
        Path version = Files.createTempDirectory(volume, "..version");
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(version.resolve(file.getKey()), file.getValue());
            if (!Files.isSymbolicLink(volume.resolve(file.getKey()))) {
                Files.createSymbolicLink(volume.resolve(file.getKey()), Path.of("..data", file.getKey()));
            }
        }
        ImageContainer.output("chgrp", "-R", "10001", version.toString());
        ImageContainer.output("chmod", "-R", "ug=rX,o=", version.toString());
        Path link = Files.createSymbolicLink(volume.resolve("..next"), version.getFileName());
        Files.move(link, volume.resolve("..data"), ATOMIC_MOVE);
    }

    private ImageContainer container(Map<String, String> environment, List<String> volumes) {
        ImageContainer container = new ImageContainer(environment, volumes);
        containers.add(container);
        return container;
    }

    private static String succeed(Result result) {
        assertThat(result.status()).as(result.toString()).isZero();
        assertThat(result.err()).doesNotContain("][cds", "][aot");
        return result.out();
    }

    private static List<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asString).toList();
    }

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(500));
    }

    private static ConditionFactory whileAlive(DeltafeedProcess process) {
        return patiently()
                .ignoreExceptionsInstanceOf(IOException.class)
                .failFast(() ->
                        assertThat(process.isAlive()).as(process::toString).isTrue());
    }

    /** An empty token sends none. */
    private static HttpResponse<String> get(String url, String token) throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url));
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        return HTTP.send(request.build(), BodyHandlers.ofString());
    }
}
