package io.deltafeed.storage.cloud;

import static io.deltafeed.storage.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.StoreContract;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.UrlSigner;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What every object store does alike, on a server that checks signatures. */
public abstract class CloudContract extends StoreContract {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    protected abstract StorageSettings withWrongKey();

    protected abstract String absentBucket();

    public static HttpResponse<String> get(String url, String... headers) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url));
        return HTTP.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void signedUrlsReadWholeFilesAndRanges() throws Exception {
        UrlSigner signer = files.signer();
        for (String name : AWKWARD_NAMES) {
            assertThat(get(signer.sign(put(name + "/" + name, name))).body()).isEqualTo(name);
        }
        HttpResponse<String> range = get(signer.sign(put("digits", "0123456789")), "Range", "bytes=2-4");
        assertThat(range.statusCode()).isEqualTo(206);
        assertThat(range.body()).isEqualTo("234");
    }

    @Test
    void aUrlOpensNoOtherFile() throws Exception {
        put("private", "x");
        String url = files.signer().sign(put("shared", "x"));
        assertThat(get(url.replace("/shared?", "/private?")).statusCode()).isEqualTo(403);
    }

    @Test
    void aUrlExpires() throws Exception {
        Clock past = Clock.offset(Clock.systemUTC(), Duration.ofMinutes(-10));
        UrlSigner signer = stores.with(settings().withClock(past).withUrlLifetime(Duration.ofMinutes(1)))
                .table(NAME, root.toString(), List.of())
                .signer();
        assertThat(signer.expiresAtMillis()).isBetween(past.millis(), past.millis() + 60_000);
        assertThat(get(signer.sign(put("file", "x"))).statusCode()).isEqualTo(403);
    }

    @Test
    void aWrongKeyIsNamed() throws Exception {
        Location file = put("file", "x");
        TableFiles refused = stores.with(withWrongKey()).table(NAME, root.toString(), List.of());
        assertFails(ErrorCode.STORAGE_DENIED, () -> refused.list(root, "", "").first())
                .hasMessageContaining("403");
        assertFails(ErrorCode.STORAGE_DENIED, () -> refused.stat(file));
        assertFails(ErrorCode.STORAGE_DENIED, () -> refused.open(file, 0, 1));
    }

    @Test
    void anAbsentBucketIsNamed() {
        TableFiles absent = stores.table(NAME, absentBucket() + "/table", List.of());
        assertFails(
                        ErrorCode.TABLE_NOT_FOUND,
                        () -> absent.list(absent.root(), "", "").first())
                .hasMessageContaining("bucket");
    }
}
