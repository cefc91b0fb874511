package io.deltafeed.server;

import static io.deltafeed.server.TestServer.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalFilesTest {
    private final TestServer server = TestServer.shared();
    private final Client anyone = Client.anonymous();
    private Path file;
    private String url;

    @TempDir
    Path folder;

    @BeforeEach
    void serve() throws IOException {
        TestLog log = TestLog.create(folder.resolve("t"));
        log.commit(TestLog.add("a%20b+c.parquet"));
        file = Files.writeString(log.root().resolve("a b+c.parquet"), "0123456789");
        url = server.serveTables(table(log.root()))
                .query("t", Map.of())
                .files()
                .get(0)
                .path("url")
                .asString();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bytes=2-4     | 206 | bytes 2-4/10 | 234
            bytes=7-      | 206 | bytes 7-9/10 | 789
            bytes=-2      | 206 | bytes 8-9/10 | 89
            bytes=0-99    | 206 | bytes 0-9/10 | 0123456789
            bytes=-99     | 206 | bytes 0-9/10 | 0123456789
            bytes=0-1,4-5 | 200 |              | 0123456789
            lines=1       | 200 |              | 0123456789
            """)
    void servesRanges(String range, int status, String contentRange, String bytes) {
        Reply reply = anyone.with("Range", range).get(url);

        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.header("Content-Range")).isEqualTo(contentRange);
        assertThat(reply.text()).isEqualTo(bytes);
    }

    @Test
    void answersHeadAndARangePastTheEnd() {
        assertThat(anyone.head(url).ok().header("Content-Length")).isEqualTo("10");

        Reply past = anyone.with("Range", "bytes=10-").get(url);
        past.refusal(416, "RANGE_NOT_SATISFIABLE");
        assertThat(past.header("Content-Range")).isEqualTo("bytes */10");
    }

    @Test
    void anAlteredUrlOpensNothing() {
        String name = url.substring(url.lastIndexOf('/') + 1, url.indexOf('?'));
        String commit = new String(Base64.getUrlDecoder().decode(name), UTF_8)
                .replace("a b+c.parquet", "_delta_log/00000000000000000000.json");

        for (String altered : List.of(
                url.replace(name, Base64.getUrlEncoder().withoutPadding().encodeToString(commit.getBytes(UTF_8))),
                url.replace("se=", "se=9"),
                url + "A",
                url.substring(0, url.indexOf('?')))) {
            assertThat(server.client().get(altered).refusal(403, "PERMISSION_DENIED"))
                    .contains("signature");
        }
    }

    @Test
    void aUrlEndsWithItsTimeOrItsShare() {
        server.advance(Duration.ofHours(1));
        assertThat(anyone.get(url).refusal(403, "PERMISSION_DENIED")).contains("expired");

        server.serveTables();
        assertThat(anyone.get(url).refusal(404, "RESOURCE_DOES_NOT_EXIST")).contains("no longer shared");
    }

    @Test
    void aFileThatIsGoneOrLinksOutOfTheTableIsNotServed() throws IOException {
        Files.delete(file);
        assertThat(anyone.get(url).refusal(404, "RESOURCE_DOES_NOT_EXIST")).contains("VACUUM");

        Files.createSymbolicLink(file, Files.writeString(folder.resolve("private"), "private"));
        anyone.get(url).refusal(400, "PATH_OUTSIDE_TABLE");
    }
}
