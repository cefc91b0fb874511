package io.deltafeed.storage.azure;

import static io.deltafeed.storage.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.http.HttpClient;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.StorageEntry.Endpoints;
import io.deltafeed.storage.StoragePrefix;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.StoreContract;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.TestClock;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.VendedCredentials;
import io.deltafeed.storage.cloud.Bucket;
import io.deltafeed.storage.cloud.CloudContract;
import io.deltafeed.storage.cloud.CoreSite;
import io.deltafeed.storage.spi.UrlTerms;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** Rules of Azure and OneLake that Azurite does not have. Host names only name a location: all requests go to the fake. */
class AzureRulesTest {
    private static final String AZURE = "abfss://lake@acct.dfs.core.windows.net/t";
    private static final String ONE_LAKE = "abfss://lake@onelake.dfs.fabric.microsoft.com/t";
    private static final Duration HOUR = Duration.ofHours(1);

    final TestClock clock = new TestClock();

    @AutoClose
    final FakeAzure server = new FakeAzure(clock);

    final StorageSettings withAccountKey = StorageSettings.defaults()
            .withClock(clock)
            .withEntries(List.of(new StorageEntry.Azure(
                    StoragePrefix.parse("abfss://"),
                    Endpoints.of(URI.create(server.url() + "/acct")),
                    Optional.of(new Secret("a2V5")))));

    @AutoClose
    final Stores stores = new Stores(withAccountKey);

    Duration tokenLifetime = Duration.ofMinutes(75);

    /** Like the SDK's credentials, it keeps giving the token that it has. */
    private TokenCredential newIdentity() {
        Instant end = clock.instant().plus(tokenLifetime);
        return request -> Mono.just(new AccessToken(end.toString(), end.atOffset(ZoneOffset.UTC)));
    }

    /** The SDK sends tokens only to https URLs, so the scheme is changed back on the way to the fake. */
    private Bucket withEntra(String location) {
        server.oneLake = location.contains("onelake");
        Location root = Location.parse(location, Path.of(""));
        URI own = URI.create(server.url().toString().replace("http:", "https:") + "/"
                + root.authority().split("[@.]", -1)[1]);
        Endpoints endpoints = new Endpoints(Optional.of(own), Optional.of(server.url()));
        AzureAccess access = AzureAccess.of(
                root,
                Optional.of(new StorageEntry.Azure(StoragePrefix.parse("abfss://"), endpoints, Optional.empty())),
                CoreSite.find(Path.of(""), Map.of()),
                Map.of());
        AzureHttp http = new AzureHttp();
        HttpClient plain =
                request -> http.send(request.setUrl(request.getUrl().toString().replace("https:", "http:")));
        return new AzureBucket(root, access, plain, http::close, this::newIdentity);
    }

    private UrlSigner signer(Bucket bucket, Duration lifetime) {
        return bucket.signer(new UrlTerms(clock.instant(), clock.instant().plus(lifetime)));
    }

    private static String url(UrlSigner signer) {
        return signer.sign(Location.parse(AZURE + "/file", Path.of("")));
    }

    private static void assertAccepted(UrlSigner signer) throws Exception {
        assertThat(CloudContract.get(url(signer)).statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(ints = {45, 75, 1440})
    void aUrlOfOneLakeAlwaysHasTwentyMinutes(int tokenMinutes) throws Exception {
        tokenLifetime = Duration.ofMinutes(tokenMinutes);
        Bucket bucket = withEntra(ONE_LAKE);
        for (int minute = 0; minute < 120; minute += 4, clock.advance(Duration.ofMinutes(4))) {
            UrlSigner signer = signer(bucket, HOUR);
            assertThat(clock.timeLeftOf(signer)).isGreaterThanOrEqualTo(Duration.ofMinutes(20));
            assertAccepted(signer);
        }
        assertThat(server.keyRequests).hasValueLessThanOrEqualTo(5);
    }

    @Test
    void aTokenThatCannotGiveTwentyCostsOneKeyAMinute() throws Exception {
        tokenLifetime = Duration.ofMinutes(10);
        Bucket bucket = withEntra(ONE_LAKE);
        for (int second = 0; second < 180; second++, clock.advance(Duration.ofSeconds(1))) {
            assertThat(clock.timeLeftOf(signer(bucket, HOUR))).isGreaterThanOrEqualTo(Duration.ofMinutes(8));
        }
        assertThat(server.keyRequests).hasValueLessThanOrEqualTo(4);
    }

    @Test
    void elsewhereAUrlHasItsWholeLifetime() throws Exception {
        Bucket bucket = withEntra(AZURE);
        for (int minute = 0; minute < 120; minute += 10, clock.advance(Duration.ofMinutes(10))) {
            UrlSigner signer = signer(bucket, Duration.ofHours(3));
            assertThat(clock.timeLeftOf(signer)).isEqualTo(Duration.ofHours(3));
            assertAccepted(signer);
        }
        assertThat(server.keyRequests).hasValue(2);
    }

    @Test
    void aKeyThatCannotBeRenewedSignsUntilItEnds() {
        Bucket bucket = withEntra(AZURE);
        signer(bucket, HOUR);
        server.refusesKeys = true;
        clock.advance(Duration.ofMinutes(90));
        assertThat(clock.timeLeftOf(signer(bucket, HOUR))).isEqualTo(Duration.ofMinutes(30));
        clock.advance(Duration.ofMinutes(30));
        assertFails(ErrorCode.STORAGE_DENIED, () -> signer(bucket, HOUR));
    }

    @Test
    void aRegionalNameOfOneLakeSignsForTheSameAccount() {
        String regional = ONE_LAKE.replace("@onelake", "@westus-onelake");
        assertThat(url(signer(withEntra(regional), HOUR))).isEqualTo(url(signer(withEntra(ONE_LAKE), HOUR)));
    }

    @Test
    void aSignaturePassesAnExpirationPolicyAndAClockThatIsBehind() throws Exception {
        server.longestSignature = Duration.ofMinutes(65);
        Clock ahead = Clock.offset(clock, Duration.ofMinutes(4));
        assertAccepted(stores.with(withAccountKey.withClock(ahead))
                .table(StoreContract.NAME, AZURE, List.of())
                .signer());
    }

    @ParameterizedTest
    @ValueSource(strings = {AZURE, ONE_LAKE})
    void aPollDoesNotListTheLogsSubfolders(String location) {
        for (int i = 0; i < 50; i++) {
            for (String subfolder : List.of("_sidecars", "_staged_commits", "__tmp_path_dir")) {
                server.blobs.add("t/_delta_log/" + subfolder + "/" + i);
            }
        }
        for (int version = 0; version < 3; version++) {
            server.blobs.add(String.format(Locale.ROOT, "t/_delta_log/%020d.json", version));
        }
        TableFiles table = stores.table(StoreContract.NAME, location, List.of());

        try (DeltaTables tables = new DeltaTables()) {
            assertThat(tables.open(table).latestVersion()).isEqualTo(2);
        }

        assertThat(stores.calls(StorageCall.LIST)).isEqualTo(1);
        assertThat(server.listedBlobs).hasValue(location.equals(AZURE) ? 3 : 6);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sv=2020-02-10&sig=a%2Bb", "?api-version=2020-02-10&sv=2020-02-10&sig=a%2Bb"})
    void aVendedSignatureOfAnOldVersionStillListsFromAName(String signature) {
        IntStream.range(100, 200).forEach(name -> server.blobs.add("t/" + name));
        TableFiles table = stores.table(
                StoreContract.NAME,
                AZURE,
                List.of(),
                () -> new VendedCredentials(new VendedCredentials.AzureSas(new Secret(signature)), Optional.empty()));

        assertThat(table.list(table.root(), "", "197").toList())
                .extracting(file -> file.location().name())
                .containsExactly("198", "199");
        assertThat(server.listedBlobs).hasValue(3);
    }
}
