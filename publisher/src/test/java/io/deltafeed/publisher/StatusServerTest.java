package io.deltafeed.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.broker.Loopback;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusServerTest {
    private final int port = Loopback.freePort();

    @TempDir
    Path folder;

    @AutoClose
    Rig rig;

    @BeforeEach
    void create() {
        rig = new Rig(folder);
        rig.publisher.put("port", port);
    }

    private HttpResponse<String> get(String path) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .build();
        return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void reportsLagStopsAndWork() throws Exception {
        TestLog log = rig.create("t");
        log.commit("{");
        log.append(1);
        rig.awaitState(rig.start(), "t", State.STOPPED);

        assertThat(get("/health/live").statusCode()).isEqualTo(200);
        assertThat(get("/health/ready").statusCode()).isEqualTo(200);
        assertThat(Json.MAPPER
                        .readTree(get("/status").body())
                        .at("/tables/0/problem/code")
                        .asString())
                .isEqualTo("LOG_CORRUPT");
        String labels = "part=\"lines\",table=\"s.d.t\"}";
        assertThat(get("/metrics").body())
                .contains(
                        "deltafeed_publisher_lag_versions{" + labels + " 2.0",
                        "deltafeed_publisher_lag_seconds{" + labels,
                        "deltafeed_publisher_stopped{" + labels + " 1.0",
                        "deltafeed_publisher_records_total{" + labels + " 4.0",
                        "deltafeed_publisher_transactions_total{" + labels + " 1.0",
                        "deltafeed_publisher_stops_total{code=\"LOG_CORRUPT\"," + labels + " 1.0")
                .containsPattern("deltafeed_storage_calls_total\\{kind=\"list\"} [1-9]");
    }

    @Test
    void itStaysOnLoopbackAndAnswersOnlyToLoopbackNames() throws IOException {
        rig.create("t");
        rig.top.putAll(Map.of("host", "0.0.0.0", "authorization", Map.of("bearerToken", "a-token")));
        assertThat(rig.config().publisher().host()).isEqualTo("127.0.0.1");
        rig.start();

        for (String name : List.of("localhost:" + port, "127.0.0.1", "[::1]:8081")) {
            assertThat(askAs(name, "/status")).startsWith("HTTP/1.1 200").contains("s.d.t");
        }
        for (String path : List.of("/status", "/page.json", "/metrics")) {
            assertThat(askAs("localhost.example.com:" + port, path))
                    .startsWith("HTTP/1.1 403")
                    .doesNotContain("s.d.t");
        }
    }

    private String askAs(String host, String path) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream()
                    .write("GET %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n"
                            .formatted(path, host)
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Test
    void withoutKafkaItIsLiveButNotReady() throws Exception {
        rig.create("t");
        rig.kafka.put("bootstrap.servers", "127.0.0.1:" + Loopback.freePort());
        rig.kafka.put("request.timeout.ms", "200");
        rig.start();

        Rig.await().until(() -> get("/health/ready").body().contains("does not answer"));
        assertThat(get("/health/ready").statusCode()).isEqualTo(503);
        assertThat(get("/health/live").statusCode()).isEqualTo(200);
        assertThatThrownBy(rig::start).hasMessageContainingAll("cannot listen", "--port");
    }
}
