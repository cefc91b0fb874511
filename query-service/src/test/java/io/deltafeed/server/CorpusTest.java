package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static io.deltafeed.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.S3Server;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Every table of the corpus over HTTP, from a disk and from S3. */
class CorpusTest {
    private static S3Server s3;
    private static Client disk;
    private static Client bucket;

    @BeforeAll
    static void serve(@TempDir Path folder) {
        s3 = S3Server.start();
        String[] onDisk = Corpus.names().stream()
                .map(name -> table(Corpus.unpack(name, folder)))
                .toArray(String[]::new);
        String[] onS3 = Corpus.names().stream()
                .map(name -> table(name, s3.upload(folder.resolve(name), name), "historyShared: true"))
                .toArray(String[]::new);
        disk = TestServer.shared()
                .serve(s3.storageYaml() + "shares:\n" + share("lake", onDisk) + share("s3", onS3))
                .capable(Client.DELTA);
        bucket = disk.in("s3");
    }

    @AfterAll
    static void stop() {
        s3.close();
    }

    static List<String> names() {
        return Corpus.names();
    }

    @ParameterizedTest
    @MethodSource("names")
    void eachVersionThatSparkReadsHasFilesWithSparksTimestamp(String name) {
        JsonNode answers = Corpus.answers(name);
        assertThat(disk.get(name, "/version").version())
                .isEqualTo(answers.path("latestVersion").asLong());
        for (JsonNode commit : answers.path("commits")) {
            long version = commit.path("version").asLong();
            if (commit.path("cdfReadable").asBoolean()
                    && !answers.path("changes").path("" + version).isEmpty()) {
                Reply reply = disk.changes(name, "startingVersion=" + version + "&endingVersion=" + version);
                long timestamp = commit.path("singleReadTimestampMs")
                        .asLong(commit.path("timestampMs").asLong());

                assertThat(reply.version()).isEqualTo(version);
                assertThat(reply.files()).isNotEmpty().allSatisfy(file -> {
                    assertThat(file.path("version").asLong()).isEqualTo(version);
                    assertThat(file.path("timestamp").asLong()).isEqualTo(timestamp);
                });
            }
        }
    }

    @ParameterizedTest
    @MethodSource("names")
    void s3GivesTheSameLinesAndTheSameBytes(String name) {
        JsonNode commits = Corpus.answers(name).path("commits");
        long first = commits.get(0).path("version").asLong();
        long recent = Math.max(first, first + commits.size() - 15);
        List<Function<Client, Reply>> requests = List.of(
                client -> client.query(name, Map.of()),
                client -> client.query(name, Map.of("startingVersion", first)),
                client -> client.changes(name, "startingVersion=" + recent + "&includeHistoricalMetadata=true"),
                client -> client.changes(
                        name, "startingTimestamp=2024-01-01T00:02:30Z&endingTimestamp=2024-01-01T00:04:00Z"),
                client -> client.capable("responseformat=parquet").query(name, Map.of("startingVersion", recent)));
        for (Function<Client, Reply> request : requests) {
            assertThat(withoutUrls(request.apply(bucket))).isEqualTo(withoutUrls(request.apply(disk)));
        }

        List<String> fromDisk = urls(disk.query(name, Map.of("startingVersion", recent)));
        List<String> fromS3 = urls(bucket.query(name, Map.of("startingVersion", recent)));
        assertThat(fromS3).isNotEmpty().hasSameSizeAs(fromDisk).allMatch(url -> url.startsWith(s3.endpoint() + "/"));
        for (int i = 0; i < fromS3.size(); i++) {
            assertThat(Client.anonymous().get(fromS3.get(i)).ok().response().body())
                    .isEqualTo(Client.anonymous()
                            .get(fromDisk.get(i))
                            .ok()
                            .response()
                            .body());
        }
    }

    private static String withoutUrls(Reply reply) {
        return reply.text()
                .replaceAll("\"http://[^\"]*\"|\"expirationTimestamp\":\\d+", "")
                .replaceAll("(lake|s3)\\.default", "");
    }

    private static List<String> urls(Reply reply) {
        return reply.files().stream()
                .flatMap(file -> List.of("path", "pathOrInlineDv").stream()
                        .flatMap(field -> file.findValuesAsString(field).stream()))
                .filter(text -> text.startsWith("http://"))
                .distinct()
                .toList();
    }
}
