package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoCommandTest {
    @TempDir
    Path folder;

    @Test
    void showsChangesGivesAddressesThatWorkAndLeavesNothingBehind() throws Exception {
        Path scratch = Files.createDirectory(folder.resolve("with a space"));
        try (DeltafeedProcess demo = DeltafeedProcess.in(scratch)
                .jvmFlags("-Xmx256m", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + scratch)
                .start("demo")) {
            demo.awaitOutput("v2 +line cdc +file \\w{8}");
            demo.awaitOutput("v2 +row +update +id=\\d+ .*\\S+ -> \\S+");

            demo.awaitOutput("v2 +row  update +id=1 status: new -> paid");
            demo.awaitOutput("row  delete +id=");

            MatchResult curl = demo.awaitOutput("curl -H 'Authorization: (.+?)' '(.+/changes.+)'$");
            assertThat(get(curl.group(2), curl.group(1))).contains("{\"add\":", "{\"cdf\":");

            curl = demo.awaitOutput("curl -H 'Authorization: (.+?)' '(.+/rows.+)'$");
            assertThat(get(curl.group(2), curl.group(1))).contains("\"op\":\"u\"", "{\"end\":{\"nextVersion\":");
            String metrics = get(demo.awaitOutput("^Status +(\\S+)").group(1) + "metrics", "");
            assertThat(Pattern.compile("deltafeed_\\w+")
                            .matcher(Files.readString(Path.of("../docs/prometheus-alerts.yml")))
                            .results())
                    .as("the metrics of the sample alerts")
                    .isNotEmpty()
                    .allSatisfy(name -> assertThat(metrics)
                            .containsAnyOf(
                                    name.group() + "{part=\"lines\",table=\"shop.default.orders\"}",
                                    name.group() + "{kind=\"failed\"}"));

            Result result = demo.terminate();
            assertThat(result.status()).isZero();
            assertThat(result.err()).isEmpty();
        }
        assertThat(scratch).isEmptyDirectory();
    }

    private static String get(String url, String authorization) throws Exception {
        URLConnection connection = URI.create(url).toURL().openConnection();
        connection.setRequestProperty("Authorization", authorization);
        try (InputStream body = connection.getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }
}
