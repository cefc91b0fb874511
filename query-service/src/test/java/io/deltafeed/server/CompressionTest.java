package io.deltafeed.server;

import static io.deltafeed.server.TestServer.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.deltafeed.testkit.TestLog;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompressionTest {
    private final TestServer server = TestServer.shared();
    private TestLog log;
    private Client plain;
    private Client zipping;

    @BeforeEach
    void serve(@TempDir Path folder) {
        log = TestLog.create(folder.resolve("t"));
        plain = server.serveTables(table(log.root()));
        zipping = plain.with("Accept-Encoding", "gzip, deflate");
    }

    /** Each answer has URLs of its own. */
    private static String withoutUrls(String lines) {
        return lines.replaceAll("\"url\":\"[^\"]+\"|[eE]xpirationTimestamp\":\\d+", "");
    }

    private static String unzipped(Reply reply) throws IOException {
        assertThat(reply.ok().header("Content-Encoding")).isEqualTo("gzip");
        return new String(
                new GZIPInputStream(new ByteArrayInputStream(reply.response().body())).readAllBytes(), UTF_8);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 5000})
    void givesTheSameLinesInFewerBytes(int files) throws IOException {
        log.append(files);
        Reply whole = plain.changes("t", "startingVersion=0");
        Reply zipped = zipping.changes("t", "startingVersion=0");

        assertThat(withoutUrls(unzipped(zipped))).isEqualTo(withoutUrls(whole.text()));
        assertThat(zipped.response().body()).hasSizeLessThan(whole.response().body().length / 2);
        assertThat(whole.header("Content-Encoding")).isNull();
        assertThat(List.of(whole, zipped))
                .allSatisfy(reply -> assertThat(reply.header("Vary")).isEqualTo("Accept-Encoding"));
        assertThat(unzipped(zipping.query("t", Map.of())).lines()).hasSize(files + 2);
    }

    @Test
    void leavesSmallAnswersAndErrorsAsTheyAre() {
        assertThat(zipping.get("/shares").ok().text()).contains("lake");
        assertThat(zipping.changes("t", "startingVersion=9").invalid()).contains("after the latest");
    }

    @Test
    void aWaitingRequestGetsItsWholeAnswerWithTheCommit() throws IOException {
        CompletableFuture<Reply> reply =
                zipping.getLater(zipping.path("t", "/changes?startingVersion=1&waitSeconds=300"));
        await().until(() -> server.metric("deltafeed_requests_waiting") == 1);
        log.append(20);

        assertThat(unzipped(reply.orTimeout(1, TimeUnit.MINUTES).join()).lines())
                .hasSize(22);
        Reply nothing = zipping.changes("t", "startingVersion=2&waitSeconds=0");
        assertThat(nothing.status()).isEqualTo(204);
        assertThat(nothing.header("Content-Encoding")).isNull();
    }

    @Test
    void aResponseThatIsCutShortFailsInHttpAndInGzipAndSaysWhy() throws IOException {
        log.append(4 * Stalled.MANY_FILES);
        Client asking = zipping.capable("includeendstreamaction=true");
        // Unlike HttpClient, this gives all the bytes that came before a broken connection.
        URLConnection request = asking.request(asking.path("t", "/changes?startingVersion=1"))
                .build()
                .uri()
                .toURL()
                .openConnection();
        asking.headers().forEach(request::setRequestProperty);
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        ByteArrayOutputStream lines = new ByteArrayOutputStream();

        try (InputStream body = request.getInputStream()) {
            Files.write(log.file(1), new byte[0]);
            assertThatIOException().isThrownBy(() -> body.transferTo(received));
        }

        assertThatExceptionOfType(EOFException.class)
                .isThrownBy(
                        () -> new GZIPInputStream(new ByteArrayInputStream(received.toByteArray())).transferTo(lines));
        assertThat(lines.toString(UTF_8)).endsWith(",\"httpStatusErrorCode\":503}}\n");
    }
}
