package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Launcher;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The packaged jar, alone in an empty folder. {@code DELTAFEED_TEST_JDK} names one more JDK to run it on. */
@Tag("slow")
class JarIT {
    private static final String OWN_LOG_LINE = "\\S+Z INFO  .*";

    static Stream<Path> jdks() {
        return Stream.of(System.getProperty("java.home"), System.getenv("DELTAFEED_TEST_JDK"))
                .filter(home -> home != null && !home.isEmpty())
                .map(Path::of)
                .distinct();
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void runsEveryCommandWithoutAWarning(Path jdk, @TempDir Path folder) throws IOException {
        Path empty = Files.createDirectory(folder.resolve("only the jar"));
        Path jar = Files.copy(Path.of("target/deltafeed.jar"), empty.resolve("deltafeed.jar"));
        Launcher deltafeed = DeltafeedProcess.in(empty).javaHome(jdk).jar(jar);
        // Spark's files are compressed with Snappy, and its old commits are known only from a checkpoint.
        Corpus.unpack("cleaned-log", empty.resolve("lake"));

        assertThat(cleanly(deltafeed.run("--version"))).matches("deltafeed \\d\\S+\\s");
        assertThat(cleanly(deltafeed.run("demo", "--seconds", "2"))).contains("line add", "row  update");
        cleanly(deltafeed.run("sample", "lake/orders", "--commits", "5", "--rate", "100"));
        assertThat(cleanly(deltafeed.run("changes", "lake/cleaned-log", "--from", "snapshot")))
                .contains("\"op\":\"r\"");
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"))) {
            cleanly(deltafeed.run("init", "lake", "--kafka", broker.bootstrapServers(), "--keys", "id"));
            Path config = empty.resolve("deltafeed.yaml");
            assertThat(cleanly(deltafeed.run("profile"))).contains("bearerToken");
            Files.writeString(config, Files.readString(config).replaceAll("port: 808\\d", "port: 0"));

            assertThat(cleanly(deltafeed.run("check", "--all"))).contains("rows keyed by id");
            cleanly(deltafeed.run("publish", "--once"));
            assertThat(cleanly(deltafeed.run("status"))).contains("lake.default.orders");
            assertThat(cleanly(deltafeed.run("checkpoint", "show"))).contains("lake.default.orders");
            assertThat(cleanly(deltafeed.run("tail", "orders"))).contains("line cdc");
            assertThat(cleanly(deltafeed.run("tail", "cleaned-log", "--rows"))).contains("row  snapshot");

            Path avro = Files.writeString(
                    empty.resolve("avro.yaml"),
                    "schemaRegistry: {url: 'http://127.0.0.1:1'}\n"
                            + Files.readString(config)
                                    .replace("rows: {}", "rows: {format: avro}")
                                    .replace("historyShared: true", "policy: {where: id > 0}"));
            assertThat(cleanly(deltafeed.run("schema", "orders", "--config", avro.toString())))
                    .contains("Envelope");
        }
        try (DeltafeedProcess server = deltafeed.start("serve")) {
            server.awaitOutput("Serving 2 tables");
            cleanly(server.terminate());
        }
    }

    private static String cleanly(Result result) {
        assertThat(result.status()).as(result.toString()).isZero();
        assertThat(result.err().lines()).allMatch(line -> line.matches(OWN_LOG_LINE));
        return result.out();
    }
}
