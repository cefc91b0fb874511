package io.deltafeed.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.DeltafeedProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server whose heap is so small that an update is sorted in spill files. */
class SpillLimitTest {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @TempDir
    static Path folder;

    private String rows;

    @BeforeAll
    static void write() throws IOException {
        new BulkTable(folder.resolve("t"), BulkFile.ofUpdates(folder.resolve("t.parquet"), 100_000)).commitFile();
    }

    private DeltafeedProcess serve(String limits, Path temporaryFolder) throws IOException {
        Files.writeString(folder.resolve("deltafeed.yaml"), """
                port: 0
                requestTimeoutSeconds: 300
                limits: {%s}
                recipients:
                - {name: slow, bearerToken: the-token-of-slow, shares: [s]}
                - {name: other, bearerToken: the-token-of-other, shares: [s]}
                shares: [{name: s, schemas: [{name: d, tables: [{name: t, location: t, historyShared: true, accessModes: [rows], keys: id}]}]}]
                """.formatted(limits));
        DeltafeedProcess server = DeltafeedProcess.in(folder)
                .jvmFlags("-Xmx128m", "-Djava.io.tmpdir=" + temporaryFolder)
                .start("serve");
        rows = server.awaitOutput("Serving .* at (\\S+)\n").group(1)
                + "/shares/s/schemas/d/tables/t/rows?startingVersion=1";
        return server;
    }

    private HttpResponse<InputStream> get(String recipient) throws Exception {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create(rows))
                        .header("Authorization", "Bearer the-token-of-" + recipient)
                        .build(),
                HttpResponse.BodyHandlers.ofInputStream());
    }

    private void assertServed(String recipient) throws Exception {
        HttpResponse<InputStream> response = get(recipient);
        assertThat(response.statusCode()).isEqualTo(200);
        assertThat(new String(response.body().readAllBytes(), UTF_8).lines().count())
                .isEqualTo(100_001);
    }

    @Test
    void slowReadersUseUpOnlyTheirOwnRecipientsShare() throws Exception {
        try (DeltafeedProcess unused = serve("spillMegabytes: 30", folder)) {
            List<InputStream> unread = new ArrayList<>();
            HttpResponse<InputStream> response = get("slow");
            for (; response.statusCode() == 200; response = get("slow")) {
                unread.add(response.body());
            }

            assertThat(unread).isNotEmpty();
            assertThat(response.statusCode()).isEqualTo(429);
            assertThat(response.body()).asString(UTF_8).contains("your share of the server's disk");
            assertServed("other");

            for (InputStream body : unread) {
                body.transferTo(OutputStream.nullOutputStream());
            }
            assertServed("slow");
        }
    }

    @Test
    void withoutRoomForOneRequestTheServerIsUnavailable() throws Exception {
        for (Path temporaryFolder : List.of(folder, folder.resolve("absent"))) {
            try (DeltafeedProcess unused = serve("spillMegabytes: 1", temporaryFolder)) {
                HttpResponse<InputStream> response = get("other");

                assertThat(response.statusCode()).isEqualTo(503);
                assertThat(response.body()).asString(UTF_8).contains("SPILL_FAILED");
            }
        }
    }
}
