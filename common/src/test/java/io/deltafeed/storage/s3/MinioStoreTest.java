package io.deltafeed.storage.s3;

import static io.deltafeed.storage.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.log.LogHead;
import io.deltafeed.log.Pace;
import io.deltafeed.storage.DirectoryCredentials;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.StorageEntry.AccessKeys;
import io.deltafeed.storage.StorageEntry.Endpoints;
import io.deltafeed.storage.StoragePrefix;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.cloud.CloudContract;
import io.deltafeed.testkit.MinioServer;
import io.deltafeed.testkit.Relay;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestLog;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** No entry here names a region, so every test also finds the bucket's. */
@EnabledIf(MinioServer.INSTALLED)
class MinioStoreTest extends CloudContract {
    private static final Duration HOUR = Duration.ofHours(1);

    @AutoClose
    static MinioServer server;

    @BeforeAll
    static void start(@TempDir Path folder) {
        server = new MinioServer(folder);
    }

    private static StorageSettings settings(AccessKeys keys, Optional<String> region) {
        return settings(server.endpoint(), keys, region);
    }

    private static StorageSettings settings(URI endpoint, AccessKeys keys, Optional<String> region) {
        return StorageSettings.defaults()
                .withEntries(List.of(new StorageEntry.S3(
                        StoragePrefix.parse("s3://"),
                        Endpoints.of(endpoint),
                        region,
                        Optional.empty(),
                        Optional.of(keys),
                        Optional.empty(),
                        Optional.empty(),
                        Optional.empty())));
    }

    private static AccessKeys keys(String secretKey) {
        return new AccessKeys(S3Server.ACCESS_KEY, new Secret(secretKey), Optional.empty());
    }

    @Override
    protected StorageSettings settings() {
        return settings(keys(S3Server.SECRET_KEY), Optional.empty());
    }

    @Override
    protected StorageSettings withWrongKey() {
        return settings(keys("wrong"), Optional.of(MinioServer.REGION));
    }

    @Override
    protected String base() {
        return "s3a://lake/my tables";
    }

    @Override
    protected String absentBucket() {
        return "s3://absent";
    }

    @Override
    protected void write(Location file, byte[] content) {
        server.put(file.path(), content);
    }

    @Test
    void aWrongRegionIsNamed() {
        TableFiles misplaced = stores.with(settings(keys(S3Server.SECRET_KEY), Optional.of("us-west-2")))
                .table(NAME, root.toString(), List.of());
        assertFails(ErrorCode.STORAGE_DENIED, () -> misplaced.list(root, "", "").first())
                .hasMessageContaining("another region");
    }

    @Test
    void agreeingToPayKeepsSignaturesValid() throws Exception {
        Location file = put("a b", "x");
        StorageEntry paying = new StorageEntry.S3(
                StoragePrefix.parse("s3://"),
                Endpoints.of(server.endpoint()),
                Optional.empty(),
                Optional.empty(),
                Optional.of(keys(S3Server.SECRET_KEY)),
                Optional.empty(),
                Optional.empty(),
                Optional.of(true));
        TableFiles table = stores.with(settings().withEntries(List.of(paying))).table(NAME, root.toString(), List.of());
        String url = table.signer().sign(file);
        assertThat(text(table.open(table.list(root, "", "").first()))).isEqualTo("x");
        assertThat(get(url).body()).isEqualTo("x");
        assertThat(get(url.replace("&x-amz-request-payer=requester", "")).statusCode())
                .isEqualTo(403);
    }

    @Test
    void directoryCredentialsReadTheTableAndNothingElse() throws Exception {
        String inside = put("_delta_log/0.json", "log").path();
        String neighbour = root.path() + "-private/file";
        server.put(neighbour, new byte[1]);

        DirectoryCredentials granted = stores.grantReading(files, Optional.empty(), HOUR, "Acme & Sons");

        assertThat(granted.location()).isEqualTo("s3a://lake/" + root.path());
        assertThat(granted.aws().expiration())
                .isBetween(Instant.now(), Instant.now().plus(HOUR));
        try (S3Client s3 = clientOf(granted)) {
            assertThat(s3.getObjectAsBytes(get -> get.bucket("lake").key(inside))
                            .asUtf8String())
                    .isEqualTo("log");
            assertThat(s3.listObjectsV2(list -> list.bucket("lake").prefix(root.path() + "/"))
                            .contents())
                    .hasSize(1);
            assertDenied(() -> s3.getObjectAsBytes(get -> get.bucket("lake").key(neighbour)));
            assertDenied(() -> s3.listObjectsV2(list -> list.bucket("lake").prefix(root.path())));
            assertDenied(() -> s3.listObjectsV2(list -> list.bucket("lake")));
            assertDenied(() -> s3.putObject(put -> put.bucket("lake").key(inside), RequestBody.fromString("x")));
            assertDenied(() -> s3.deleteObject(delete -> delete.bucket("lake").key(inside)));
        }
    }

    @Test
    void anAuxiliaryLocationHasCredentialsOfItsOwn() throws Exception {
        String main = put("file", "x").path();
        server.put("source/file", new byte[1]);
        TableFiles clone = stores.table(NAME, root.toString(), List.of("s3://lake/source"));
        try (S3Client s3 = clientOf(stores.grantReading(clone, Optional.of("s3a://lake/source/"), HOUR, "acme"))) {
            assertThat(s3.getObjectAsBytes(get -> get.bucket("lake").key("source/file"))
                            .asByteArray())
                    .hasSize(1);
            assertDenied(() -> s3.getObjectAsBytes(get -> get.bucket("lake").key(main)));
        }
    }

    @Test
    void sessionCredentialsSignUrlsThatWork() throws Exception {
        Location file = put("a b", "x");
        DirectoryCredentials.Aws session = stores.grantReading(files, Optional.empty(), Duration.ofSeconds(1), "acme")
                .aws();
        AccessKeys keys =
                new AccessKeys(session.accessKeyId(), session.secretAccessKey(), Optional.of(session.sessionToken()));
        TableFiles asRecipient = stores.with(settings(keys, Optional.empty())).table(NAME, root.toString(), List.of());
        assertThat(get(asRecipient.signer().sign(file)).body()).isEqualTo("x");
    }

    private static S3Client clientOf(DirectoryCredentials granted) {
        DirectoryCredentials.Aws aws = granted.aws();
        return server.client(AwsSessionCredentials.create(
                aws.accessKeyId(),
                aws.secretAccessKey().value(),
                aws.sessionToken().value()));
    }

    private static void assertDenied(ThrowingCallable request) {
        assertThatThrownBy(request)
                .isInstanceOfSatisfying(
                        S3Exception.class, e -> assertThat(e.statusCode()).isEqualTo(403));
    }

    @Test
    void aWatchHearsOfItsFoldersCommitsAlsoAfterItsConnectionBroke() throws Exception {
        AtomicInteger heard = new AtomicInteger();
        AtomicInteger heardByOthers = new AtomicInteger();
        try (Relay relay = new Relay(server.endpoint());
                Stores relayed = new Stores(settings(
                        URI.create(relay.url()), keys(S3Server.SECRET_KEY), Optional.of(MinioServer.REGION)))) {
            TableFiles table = relayed.table(NAME, root.toString(), List.of());
            assertThat(table.watch(root, heardByOthers::incrementAndGet)).isPresent();
            table.watch(root.child("a+b %"), heardByOthers::incrementAndGet)
                    .orElseThrow()
                    .close();
            TableFiles.Watch watch =
                    table.watch(root.child("a+b %"), heard::incrementAndGet).orElseThrow();
            Callable<Boolean> hearsOfACommit = () -> {
                put("a+b %/0.json", "{}");
                return heard.getAndSet(0) > 0;
            };
            await().atMost(Duration.ofMinutes(1)).until(hearsOfACommit);

            relay.cut();
            await().atMost(Duration.ofMinutes(1)).during(Duration.ofMillis(500)).until(() -> !hearsOfACommit.call());
            relay.mend();

            await().atMost(Duration.ofMinutes(1)).until(hearsOfACommit);
            assertThat(watch.mayMissChanges()).isTrue();
            assertThat(heardByOthers).hasValue(0);
        }
    }

    @Test
    void aFollowerOfAQuietTableLearnsOfACommitLongBeforeItsNextPoll() throws Exception {
        put("_delta_log/%020d.json".formatted(0), TestLog.protocol());
        try (DeltaTables tables = new DeltaTables()) {
            DeltaTable table = tables.open(files);
            AtomicInteger version = new AtomicInteger(1);
            LogHead first = table.nextHead(null, Pace.steady(HOUR)).join();
            CompletableFuture<LogHead> next = table.nextHead(first, Pace.steady(HOUR));

            // The first commits may come before the connection for events is open.
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                put("_delta_log/%020d.json".formatted(version.getAndIncrement()), "{}");
                return next.isDone();
            });

            assertThat(next.join().version()).isPositive();
        }
    }

    @Test
    void credentialsThatMayNotListenAreLeftToPolling() {
        DirectoryCredentials.Aws session =
                stores.grantReading(files, Optional.empty(), HOUR, "acme").aws();
        AccessKeys keys =
                new AccessKeys(session.accessKeyId(), session.secretAccessKey(), Optional.of(session.sessionToken()));
        TableFiles table =
                stores.with(settings(keys, Optional.of(MinioServer.REGION))).table(NAME, root.toString(), List.of());

        await().until(() -> table.watch(root, () -> {}).isEmpty());
    }
}
