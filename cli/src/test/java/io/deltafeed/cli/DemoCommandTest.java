package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoCommandTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    @Test
    void showsChangesGivesAddressesThatWorkAndLeavesNothingBehind() throws Exception {
        Path scratch = Files.createDirectory(folder.resolve("with a space"));
        try (DeltafeedProcess demo = DeltafeedProcess.in(scratch)
                .jvmFlags("-Xmx256m", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + scratch)
                .start("demo")) {
            String status = demo.awaitOutput("^Status +(\\S+)").group(1);
            String duringBackfill = await().atMost(PATIENCE)
                    .until(() -> get(status + "metrics", ""), metrics -> metrics.contains("progress_left_seconds{"));
            demo.awaitOutput("v2 +line cdc +file \\w{8}");
            demo.awaitOutput("v2 +row +update +id=\\d+ .*\\S+ -> \\S+");

            demo.awaitOutput("v2 +row  update +id=1 status: new -> paid");
            demo.awaitOutput("row  delete +id=");

            MatchResult curl = demo.awaitOutput("curl -H 'Authorization: (.+?)' '(.+/changes.+)'$");
            assertThat(get(curl.group(2), curl.group(1))).contains("{\"add\":", "{\"cdf\":");

            curl = demo.awaitOutput("curl -H 'Authorization: (.+?)' '(.+/rows.+)'$");
            assertThat(get(curl.group(2), curl.group(1))).contains("\"op\":\"u\"", "{\"end\":{\"nextVersion\":");
            String ofQueryService = curl.group(2).replaceFirst("/delta-sharing/.*", "/actuator/prometheus");
            demo.awaitOutput("^\\[#+\\.+] archive: snapshot \\d+%, \\d+ records/s, \\d+ s left");
            assertThat(demo.err()).isEmpty();

            Path file = Path.of(demo.awaitOutput("^Config +(.+\\.yaml)").group(1));
            String yaml = Files.readString(file);
            String authorization = curl.group(1);
            Files.writeString(file, yaml + "prot: 1\n");
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(
                                    List.of(get(status + "metrics", ""), get(ofQueryService, authorization)))
                            .allMatch(metrics -> metrics.contains("deltafeed_configuration_rejected 1.0")));
            Files.writeString(file, yaml + "          - {name: again, location: orders, publish: {}}\n");
            await().atMost(PATIENCE).untilAsserted(() -> {
                assertThat(get(status + "status", "")).contains("shop.default.again");
                assertThat(get(
                                ofQueryService.replace("/actuator/prometheus", "/delta-sharing/shares/shop/all-tables"),
                                authorization))
                        .contains("again");
            });

            Files.writeString(
                    file, yaml.replace("paused: false", "paused: true").replaceFirst("maxRowsPerSecond: \\d+", ""));
            demo.awaitOutput("^\\$ deltafeed verify shop.default.archive --config '.+'$");
            demo.awaitOutput("^shop.default.archive rows: equal at version 0, 2,000 compared$");
            String whilePaused = await().atMost(PATIENCE)
                    .until(() -> get(status + "metrics", ""), metrics -> metrics.contains("history_left_seconds{"));
            assertSamplesFit(duringBackfill + whilePaused + get(ofQueryService, authorization));

            Result result = demo.terminate();
            assertThat(result.status()).isZero();
            assertThat(result.err()).hasLineCount(1).contains("'prot'");
        }
        assertThat(scratch).isEmptyDirectory();
    }

    /** Each metric that the sample alerts and the dashboard ask for must exist, with the labels that they group by. */
    private static void assertSamplesFit(String metrics) throws IOException {
        for (String sample : List.of("prometheus-alerts.yml", "grafana-dashboard.json")) {
            List<String> queries = Files.readAllLines(Path.of("../docs", sample)).stream()
                    .filter(line -> line.matches(".*(expr|query)\"?:.*(deltafeed|jvm)_.*"))
                    .toList();
            assertThat(queries).as(sample).hasSizeGreaterThan(5);
            for (String query : queries) {
                List<String> labels = find("by \\(([^)]*)\\)", query)
                        .flatMap(names -> Stream.of(names.split(", ")))
                        .filter(label -> !label.equals("instance"))
                        .map(label -> label + "=\"")
                        .toList();
                find("((?:deltafeed|jvm)_\\w+)", query)
                        .forEach(name -> assertThat(metrics.lines())
                                .as(query)
                                .anyMatch(line -> line.matches(name + "[{ ].*")
                                        && labels.stream().allMatch(line::contains)));
            }
        }
    }

    private static Stream<String> find(String regex, String text) {
        return Pattern.compile(regex).matcher(text).results().map(found -> found.group(1));
    }

    private static String get(String url, String authorization) throws Exception {
        URLConnection connection = URI.create(url).toURL().openConnection();
        connection.setRequestProperty("Authorization", authorization);
        try (InputStream body = connection.getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }
}
