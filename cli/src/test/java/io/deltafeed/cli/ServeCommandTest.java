package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServeCommandTest {
    private final HttpClient http = HttpClient.newHttpClient();

    @TempDir
    Path folder;

    @Test
    void servesWhatInitWroteFollowsChangesToItAndStopsCleanly() throws Exception {
        Path file = folder.resolve("deltafeed.yaml");
        Commands.run("init", Corpus.unpack("rs-orders", folder), "--config", file);
        String token = Json.MAPPER
                .readTree(Commands.run("profile", "--config", file).out())
                .path("bearerToken")
                .asString();
        String yaml = Files.readString(file).replace("port: 8080", "port: 0");
        Files.writeString(file, yaml);

        try (DeltafeedProcess server = DeltafeedProcess.in(folder).start("serve")) {
            String changes = server.awaitOutput("Serving 1 table at (\\S+)\n").group(1)
                    + "/shares/lake/schemas/default/tables/rs-orders/changes?startingVersion=0";
            assertThat(server.err()).hasLineCount(1);
            assertThat(get(changes, token).body()).contains("{\"cdf\":");

            Files.writeString(file, yaml + "prot: 1\n");
            server.awaitOutput("earlier configuration stays in use.*prot");
            assertThat(get(changes, token).statusCode()).isEqualTo(200);

            Files.writeString(file, yaml.replace(token, "another-token"));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> get(changes, token).statusCode() == 401);
            assertThat(get(changes, "another-token").statusCode()).isEqualTo(200);

            Result result = server.terminate();
            assertThat(result.status()).isZero();
            assertThat(result.out()).isEmpty();
            assertThat(result.err()).endsWith("Stopped\n").doesNotContain(token, "Exception");
        }
    }

    @Test
    void aTakenPortIsAMistakeWithARemedy() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Files.writeString(folder.resolve("deltafeed.yaml"), "port: " + taken.getLocalPort());

            Result result = DeltafeedProcess.in(folder).run("serve");

            assertThat(result.status()).isEqualTo(2);
            assertThat(result.err()).hasLineCount(1).contains("Cannot listen", "'port'");
        }
    }

    @Test
    void withoutAConfigurationItPointsToInit() {
        assertThat(Commands.run("serve"))
                .matches(result -> result.status() == 2 && result.err().contains("deltafeed init"));
    }

    private HttpResponse<String> get(String url, String token) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .header("Authorization", "Bearer " + token)
                .build();
        return http.send(request, HttpResponse.BodyHandlers.ofString());
    }
}
