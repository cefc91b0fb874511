package io.deltafeed.storage.cloud;

import static io.deltafeed.storage.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.S3Entries;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.StorageEntry.Endpoints;
import io.deltafeed.storage.StoragePrefix;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.StoreContract;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Answers that no healthy store gives on request, for each SDK's way of reading. */
@ParameterizedClass
@ValueSource(strings = {"s3://lake/t", "abfss://lake@acct.dfs.core.windows.net/t"})
class UnrulyServerTest {
    @Parameter
    String location;

    private final AtomicInteger requests = new AtomicInteger();
    private volatile boolean ended;
    private HttpServer server;
    private Stores stores;
    private TableFiles files;
    private Location file;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.start();
        URI endpoint = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/acct");
        Secret key = new Secret("a2V5");
        stores = new Stores(StorageSettings.defaults()
                .withEntries(List.of(
                        S3Entries.at("s3://", endpoint, "access", key),
                        new StorageEntry.Azure(
                                StoragePrefix.parse("abfss://"), Endpoints.of(endpoint), Optional.of(key)))));
        files = stores.table(StoreContract.NAME, location, List.of());
        file = files.resolve("file");
    }

    @AfterEach
    void stop() {
        ended = true;
        stores.close();
        server.stop(0);
    }

    private void answer(HttpHandler handler) {
        server.createContext("/", call -> {
            try (call) {
                requests.incrementAndGet();
                call.getResponseHeaders().set("ETag", "\"now\"");
                handler.handle(call);
            }
        });
    }

    @Test
    void closingEarlyDropsTheConnection() throws Exception {
        CompletableFuture<Long> sentUntilDropped = new CompletableFuture<>();
        answer(call -> {
            call.sendResponseHeaders(200, 1L << 50);
            byte[] block = new byte[1 << 16];
            long sent = 0;
            try {
                for (; ; sent += block.length) {
                    call.getResponseBody().write(block);
                }
            } finally {
                sentUntilDropped.complete(sent);
            }
        });
        try (InputStream stream = files.open(file, 0, Long.MAX_VALUE)) {
            assertThat(stream.read()).isZero();
        }
        assertThat(sentUntilDropped.get(1, TimeUnit.MINUTES)).isLessThan(100L << 20);
    }

    @Test
    void aResponseThatKeepsBreakingGoesOnWhileItGetsFurther() throws Exception {
        byte[] content = new byte[1_000_000];
        new Random(1).nextBytes(content);
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        answer(call -> {
            int start =
                    Integer.parseInt(call.getRequestHeaders().getFirst("Range").replaceAll("bytes=|-.*", ""));
            call.getResponseHeaders().set("Content-Range", "bytes " + start + "-999999/1000000");
            call.sendResponseHeaders(206, content.length - start);
            call.getResponseBody().write(content, start, Math.min(200_000, content.length - start));
            // A client may drop what it had not yet handed over when the connection broke.
            while (received.size() == start && !ended) {
                Thread.onSpinWait();
            }
        });
        try (InputStream stream = files.open(file, 0, content.length)) {
            stream.transferTo(received);
        }
        assertThat(received.toByteArray()).isEqualTo(content);
        assertThat(requests).hasValueGreaterThan(4);
    }

    @Test
    void aResponseThatNeverGetsFurtherIsAnOutage() {
        answer(call -> call.sendResponseHeaders(200, 10));
        assertFails(ErrorCode.STORAGE_UNAVAILABLE, () -> StoreContract.text(files.open(file, 0, 10)));
    }

    @Test
    void aRangeThatIsIgnoredIsNotTakenForTheBytesAskedFor() {
        answer(call -> {
            call.sendResponseHeaders(200, 10);
            call.getResponseBody().write(new byte[10]);
        });
        assertFails(ErrorCode.STORAGE_DENIED, () -> files.open(file, 5, 2)).hasMessageContaining("byte ranges");
        assertFails(ErrorCode.FILE_CHANGED, () -> files.open(new StoredFile(file, 9, 0, "earlier")));
    }

    @Test
    void aBusyStoreIsTriedAFewTimes() {
        answer(call -> call.sendResponseHeaders(503, -1));
        assertFails(ErrorCode.STORAGE_UNAVAILABLE, () -> files.open(file, 0, 1)).hasMessageContaining("503");
        assertThat(requests).hasValue(Timeouts.ATTEMPTS);
    }
}
