package io.deltafeed.storage.s3;

import static io.deltafeed.storage.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.Config;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.StoreContract;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.TestClock;
import io.deltafeed.storage.cloud.CoreSiteXml;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/** What becomes of a client when a reload replaces its {@code storage} entry. */
class RotatedCredentialsTest {
    private static final Duration LONG_IDLE = Duration.ofMinutes(2);
    private static final AtomicInteger OPEN_PROVIDERS = new AtomicInteger();

    @AutoClose
    static final S3Server SERVER = S3Server.startOpen();

    @TempDir
    Path folder;

    final TestClock clock = new TestClock();

    @AutoClose
    Relay relay;

    int port;

    @AutoClose
    Stores stores;

    /** Stands for a provider with a thread or an STS client of its own. */
    public static final class CountedProvider implements AwsCredentialsProvider, AutoCloseable {
        public CountedProvider() {
            OPEN_PROVIDERS.incrementAndGet();
        }

        @Override
        public AwsCredentials resolveCredentials() {
            return AwsBasicCredentials.create("access", "secret");
        }

        @Override
        public void close() {
            OPEN_PROVIDERS.decrementAndGet();
        }
    }

    /** Passes connections on to the server, and sees each of them end. */
    static final class Relay implements AutoCloseable {
        final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        final List<CompletableFuture<Void>> connectionEnds = new CopyOnWriteArrayList<>();

        Relay() throws IOException {
            new Thread(this::accept).start();
        }

        private void accept() {
            try {
                while (true) {
                    Socket client = listener.accept();
                    Socket server = new Socket(
                            listener.getInetAddress(), SERVER.endpoint().getPort());
                    CompletableFuture<Void> end = new CompletableFuture<>();
                    connectionEnds.add(end);
                    new Thread(() -> copy(client, server, end)).start();
                    new Thread(() -> copy(server, client, end)).start();
                }
            } catch (IOException e) {
                // The test is over.
            }
        }

        private static void copy(Socket from, Socket to, CompletableFuture<Void> end) {
            try (from;
                    to) {
                from.getInputStream().transferTo(to.getOutputStream());
            } catch (IOException e) {
                // The other direction has closed both sockets.
            }
            end.complete(null);
        }

        @Override
        public void close() throws IOException {
            listener.close();
        }
    }

    @BeforeEach
    void start() throws IOException {
        OPEN_PROVIDERS.set(0);
        Files.writeString(
                folder.resolve("core-site.xml"),
                CoreSiteXml.of(Map.of("fs.s3a.aws.credentials.provider", CountedProvider.class.getName())));
        SERVER.put("t/file", new byte[1]);
        relay = new Relay();
        port = relay.listener.getLocalPort();
        stores = new Stores(StorageSettings.defaults().withClock(clock));
    }

    /** Reloads with an entry that has these keys. Without an access key, it uses the counted provider. */
    private TableFiles reload(String keys) {
        String yaml = "storage: [{prefix: 's3://', endpoint: 'http://127.0.0.1:%d', %s}]".formatted(port, keys);
        stores = stores.with(Config.parse(yaml, folder.resolve("deltafeed.yaml"), Map.of())
                .storageSettings()
                .withClock(clock));
        return stores.table(StoreContract.NAME, "s3://lake/t", List.of());
    }

    private TableFiles rotateTo(String secretKey) {
        return reload("region: us-east-1, accessKey: a, secretKey: " + secretKey);
    }

    private static void use(TableFiles table) {
        assertThat(table.stat(table.resolve("file"))).isPresent();
    }

    @Test
    void theOldClientsConnectionIsClosed() throws Exception {
        use(rotateTo("old"));
        TableFiles current = rotateTo("new");
        clock.advance(LONG_IDLE);
        use(current);
        // Left to themselves, the server and the SDK drop an idle connection only after 30 s.
        relay.connectionEnds.get(0).get(20, TimeUnit.SECONDS);
        assertThat(relay.connectionEnds.get(1)).isNotDone();
    }

    @Test
    void anUnchangedEntryKeepsItsClient() {
        use(rotateTo("same"));
        TableFiles current = rotateTo("same");
        clock.advance(LONG_IDLE);
        use(current);
        assertThat(relay.connectionEnds).hasSize(1);
    }

    @Test
    void aPausedDownloadKeepsTheOldClientUntilItsEnd() throws Exception {
        SERVER.put("t/large", new byte[24 << 20]);
        TableFiles old = reload("region: us-east-1");
        InputStream paused = old.open(old.resolve("large"), 0, Long.MAX_VALUE);
        TableFiles current = rotateTo("new");
        clock.advance(LONG_IDLE);
        use(current);
        assertThat(OPEN_PROVIDERS).hasValue(1);
        assertThat(paused.readAllBytes().length).isEqualTo(24 << 20);
        assertThat(stores.calls(StorageCall.READ)).isEqualTo(1);

        clock.advance(LONG_IDLE);
        use(current);
        assertThat(OPEN_PROVIDERS).hasValue(0);
    }

    @Test
    void aTableFromBeforeTheReloadGoesOnWorking() {
        TableFiles old = reload("region: us-east-1");
        use(old);
        TableFiles current = rotateTo("new");
        for (int i = 0; i < 5; i++, clock.advance(Duration.ofSeconds(30))) {
            use(current);
            use(old);
        }
        assertThat(relay.connectionEnds).hasSize(2);

        for (int i = 0; i < 2; i++) {
            clock.advance(LONG_IDLE);
            use(current);
            assertThat(OPEN_PROVIDERS).hasValue(0);
            use(old);
            assertFails(ErrorCode.FILE_MISSING, () -> old.open(old.resolve("absent"), 0, 1));
        }
    }

    @Test
    void aFailedConnectionLeavesNoProviderOpen() {
        port = SERVER.endpoint().getPort();
        TableFiles withoutRegion = reload("pathStyle: true");
        SERVER.stop();
        try {
            assertFails(ErrorCode.STORAGE_UNAVAILABLE, () -> use(withoutRegion));
        } finally {
            SERVER.resume();
        }
        assertThat(OPEN_PROVIDERS).hasValue(0);
    }

    @Test
    void closingTheStoresClosesHadoopsProviders() {
        use(reload("region: us-east-1"));
        stores.close();
        assertThat(OPEN_PROVIDERS).hasValue(0);
    }
}
