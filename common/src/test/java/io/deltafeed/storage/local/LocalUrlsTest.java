package io.deltafeed.storage.local;

import static io.deltafeed.storage.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.core.SigningKey;
import io.deltafeed.core.TableName;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.RandomPaths;
import io.deltafeed.storage.SignedFile;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.Urls;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LocalUrlsTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final TableName NAME = new TableName("a.b", "é", "c?d");

    private final TableFiles files = stores("key", 0).table(NAME, "/data/orders", List.of("/data/source"));

    private static Stores stores(String key, long secondsLater) {
        return new Stores(StorageSettings.defaults()
                .withLocalUrls("https://share.example.com/delta-sharing/", new SigningKey(new Secret(key)))
                .withClock(Clock.fixed(NOW.plusSeconds(secondsLater), ZoneOffset.UTC)));
    }

    private static SignedFile verify(Stores stores, String url) {
        return stores.verify(
                url.replaceFirst(".*/files/([^?]*).*", "$1"), Urls.parameter(url, "se"), Urls.parameter(url, "sig"));
    }

    @Test
    void anyReplicaFindsTheFileAgain() {
        Stores replica = stores("key", 3599);
        Random random = new Random(1);
        for (int i = 0; i < 500; i++) {
            Location file = files.roots().get(i % 2).child(RandomPaths.next(random));
            String url = files.signer().sign(file);
            assertThat(url)
                    .matches("https://share.example.com/delta-sharing/files/[\\w-]+\\?sp=r&se=1893459600&sig=[\\w-]+");
            assertThat(verify(replica, url).table()).isEqualTo(NAME);
            assertThat(verify(replica, url).in(files)).isEqualTo(file);
        }
    }

    @Test
    void anAlteredUrlIsRefused() {
        String url = files.signer().sign(files.resolve("a"));
        String other = files.signer().sign(files.resolve("b"));
        Stores stores = stores("key", 0);
        for (String altered : List.of(
                other.substring(0, other.indexOf('?')) + url.substring(url.indexOf('?')),
                url.replace("se=1", "se=2"),
                url.replace("se=1", "se=x"),
                url.substring(0, url.length() - 1))) {
            assertFails(ErrorCode.INVALID_REQUEST, () -> verify(stores, altered))
                    .hasMessageContaining("signature");
        }
        assertFails(ErrorCode.INVALID_REQUEST, () -> verify(stores("another key", 0), url));
    }

    @Test
    void aUrlExpiresWhenItsSignerSaid() {
        UrlSigner signer = files.signer();
        assertThat(signer.expiresAtMillis()).isEqualTo(NOW.plusSeconds(3600).toEpochMilli());
        assertFails(ErrorCode.INVALID_REQUEST, () -> verify(stores("key", 3600), signer.sign(files.resolve("a"))))
                .hasMessageContaining("expired");
    }

    @Test
    void aRootThatIsNoLongerSharedIsNotServed() {
        Stores stores = stores("key", 0);
        SignedFile file = verify(stores, files.signer().sign(files.resolve("/data/source/a")));
        assertFails(ErrorCode.FILE_MISSING, () -> file.in(stores.table(NAME, "/data/orders", List.of())));
    }
}
