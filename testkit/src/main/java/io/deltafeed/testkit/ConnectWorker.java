package io.deltafeed.testkit;

import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.commons.compress.archivers.examples.Expander;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real Kafka Connect worker in distributed mode, as a process that has the connector's zip unpacked in its plugin path. */
public final class ConnectWorker implements AutoCloseable {
    public static final String NEWEST = "4.4.0";
    public static final String OLDEST = "3.7.2";
    public static final String CONNECTOR = "io.deltafeed.connect.DeltaSourceConnector";

    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final JsonMapper JSON = new JsonMapper();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final DeltafeedProcess process;
    private final String address;

    public record Reply(int status, JsonNode body) {}

    private ConnectWorker(DeltafeedProcess process, String address) {
        this.process = process;
        this.address = address;
    }

    /** How to start workers of one cluster, with exactly once and JsonConverter. It needs the zip, which the build's phase {@code package} makes. */
    public static Cluster cluster(Path checkout, Path folder, String bootstrapServers) {
        return new Cluster(checkout.toAbsolutePath(), folder, bootstrapServers);
    }

    public static final class Cluster {
        private final Path checkout;
        private final Path folder;
        private final Properties settings = new Properties();
        private String version = NEWEST;
        private List<String> jvmFlags = List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

        private Cluster(Path checkout, Path folder, String bootstrapServers) {
            this.checkout = checkout;
            this.folder = folder;
            String group = "connect-" + UUID.randomUUID();
            for (String store : List.of("config", "offset", "status")) {
                with(store + ".storage.topic", group + "." + store).with(store + ".storage.replication.factor", "1");
            }
            with("bootstrap.servers", bootstrapServers)
                    .with("group.id", group)
                    .with("offset.storage.partitions", "1")
                    .with("status.storage.partitions", "1")
                    .with("plugin.path", plugins().toString())
                    .with("plugin.discovery", "service_load")
                    .with("exactly.once.source.support", "enabled")
                    .with("key.converter", "org.apache.kafka.connect.json.JsonConverter")
                    .with("value.converter", "org.apache.kafka.connect.json.JsonConverter");
        }

        /** A property of the workers that are started from now on. */
        public Cluster with(String name, String value) {
            settings.setProperty(name, value);
            return this;
        }

        public Cluster version(String ofConnect) {
            version = ofConnect;
            return this;
        }

        /** In place of the defaults, which favour a quick start. */
        public Cluster jvmFlags(String... flags) {
            jvmFlags = List.of(flags);
            return this;
        }

        /** The folder that {@code plugin.path} names. */
        public Path plugins() {
            return folder.resolve("plugins");
        }

        /** Returns once the worker takes requests. */
        public ConnectWorker start() throws IOException {
            int port = ServerProcess.freePort();
            ConnectWorker worker = new ConnectWorker(
                    DeltafeedProcess.in(folder).startProgram(command(port)), "http://127.0.0.1:" + port);
            worker.await(
                    "its start",
                    () -> worker.call("GET", "/connectors?expand=status", null).status() == 200);
            return worker;
        }

        /** The command of a worker that listens on that port. */
        public List<String> command(int port) throws IOException {
            if (!Files.exists(plugins())) {
                new Expander().expand(zipIn(checkout), Files.createDirectories(plugins()));
            }
            Path file = folder.resolve("worker-" + port + ".properties");
            try (Writer out = Files.newBufferedWriter(file)) {
                with("listeners", "http://127.0.0.1:" + port).settings.store(out, null);
            }
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                    "-Dorg.slf4j.simpleLogger.log.io.deltafeed=info"));
            command.addAll(jvmFlags);
            command.addAll(List.of(
                    "-cp", libraries() + "/*", "org.apache.kafka.connect.cli.ConnectDistributed", file.toString()));
            return command;
        }

        /** Maven fetches them on first use, apart from the project's own, whose versions differ. */
        private Path libraries() throws IOException {
            Path libraries = checkout.resolve("connect/target/worker-" + version);
            if (!Files.exists(libraries.resolve("complete"))) {
                try (DeltafeedProcess maven = DeltafeedProcess.in(checkout)
                        .startProgram(List.of(
                                "sh",
                                "mvnw",
                                "-B",
                                "-q",
                                "-f",
                                "interop/programs/connect/pom.xml",
                                "dependency:copy-dependencies",
                                "-DincludeScope=runtime",
                                "-Dconnect.version=" + version,
                                "-DoutputDirectory=" + libraries))) {
                    if (maven.awaitExit().status() != 0) {
                        throw new IOException("The worker's libraries cannot be fetched: " + maven);
                    }
                }
                Files.writeString(libraries.resolve("complete"), "");
            }
            return libraries;
        }
    }

    public static Path zipIn(Path checkout) throws IOException {
        try (DirectoryStream<Path> zips =
                Files.newDirectoryStream(checkout.resolve("connect/target"), "deltafeed-connect-*.zip")) {
            return zips.iterator().next();
        }
    }

    public DeltafeedProcess process() {
        return process;
    }

    /** As the status of a task names its worker. */
    public String id() {
        return URI.create(address).getAuthority();
    }

    /** One call of the REST API. The status is 0 if nothing answers. */
    public Reply call(String method, String path, @Nullable Object body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(address + path))
                .header("Content-Type", "application/json")
                .timeout(PATIENCE)
                .method(method, HttpRequest.BodyPublishers.ofString(body == null ? "" : JSON.writeValueAsString(body)))
                .build();
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .handle((response, refused) -> response == null
                        ? new Reply(0, JSON.missingNode())
                        : new Reply(
                                response.statusCode(),
                                response.body().matches("(?s)[\\[{].*")
                                        ? JSON.readTree(response.body())
                                        : JSON.missingNode()))
                .join();
    }

    /** A call that must succeed. It is repeated while the workers are rebalancing. */
    public JsonNode require(String method, String path, @Nullable Object body) {
        Reply[] last = new Reply[1];
        await(method + " " + path, () -> {
            last[0] = call(method, path, body);
            return last[0].status() != 409;
        });
        if (last[0].status() / 100 != 2) {
            throw new AssertionError(method + " " + path + " gave " + last[0]);
        }
        return last[0].body();
    }

    /** Creates or changes a connector of deltafeed. */
    public void put(String name, Map<String, String> properties) {
        Map<String, String> all = new HashMap<>(properties);
        all.putIfAbsent("connector.class", CONNECTOR);
        require("PUT", "/connectors/" + name + "/config", all);
    }

    public JsonNode status(String connector) {
        return call("GET", "/connectors/" + connector + "/status", null).body();
    }

    /** Each has a {@code partition} and an {@code offset}. */
    public List<JsonNode> offsets(String connector) {
        return List.copyOf(call("GET", "/connectors/" + connector + "/offsets", null)
                .body()
                .path("offsets")
                .values());
    }

    /** Fails with the worker's output if it ends, or if the wait is too long. */
    public void await(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (!process.isAlive() || System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("Waited in vain for " + what + ": " + process);
            }
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
    }

    @Override
    public void close() {
        process.close();
    }
}
