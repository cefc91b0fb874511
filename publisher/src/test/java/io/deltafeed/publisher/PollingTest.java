package io.deltafeed.publisher;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.deltafeed.broker.Loopback;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestCheckpoint;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Tables in an object store that have been quiet for long enough to be polled by name. */
@Execution(ExecutionMode.CONCURRENT)
class PollingTest {
    @TempDir
    Path folder;

    @AutoClose
    final S3Server s3 = S3Server.startOpen();

    @AutoClose
    Rig rig;

    @AutoClose
    AutoCloseable front = () -> {};

    private TestLog log;

    @BeforeEach
    void create() {
        rig = new Rig(folder);
        rig.publisher.putAll(Map.of("port", Loopback.freePort(), "pollIntervalMs", 5));
        log = rig.create("t");
        rig.publish("t").put("location", s3.upload(log.root(), "t"));
    }

    private Publisher startThrough(URI endpoint) {
        rig.storage.add(Map.of(
                "prefix",
                "s3://lake/",
                "endpoint",
                endpoint.toString(),
                "region",
                "us-east-1",
                "accessKey",
                S3Server.ACCESS_KEY,
                "secretKey",
                S3Server.SECRET_KEY));
        Publisher running = rig.start();
        rig.awaitState(running, "t", State.CURRENT);
        return running;
    }

    private Publisher startAndGoQuiet() {
        Publisher running = startThrough(s3.endpoint());
        Rig.await().until(() -> calls("stat") >= 10);
        return running;
    }

    private double calls(String kind) {
        return rig.metric("deltafeed_storage_calls_total{kind=\"" + kind + "\"}");
    }

    private static String keyOf(long version) {
        return "t/_delta_log/%020d.json".formatted(version);
    }

    private void upload(long version) throws IOException {
        s3.put(keyOf(version), Files.readAllBytes(log.file(version)));
    }

    /** A change of several files may be met halfway, and then has another code at first. */
    private static void assertStops(Publisher running, ErrorCode code) {
        Rig.await()
                .untilAsserted(() -> assertThat(running.statuses())
                        .singleElement()
                        .satisfies(status -> {
                            assertThat(status.state()).isEqualTo(State.STOPPED);
                            assertThat(status.problem().code()).isEqualTo(code.name());
                        }));
    }

    @Test
    void mostPollsListNothingAndTheNextCommitIsPublished() throws IOException {
        startAndGoQuiet();
        double listings = calls("list");
        double byName = calls("stat");

        Rig.await().until(() -> calls("stat") >= byName + 40);
        // Listings come at each doubling of the quiet, so even a very slow machine makes few.
        assertThat(calls("list") - listings).isLessThan(10);

        upload(log.append(1));
        rig.awaitLines("t", rig.changes("t", 0));
    }

    @Test
    void aGapIsNoticed() throws IOException {
        Publisher running = startAndGoQuiet();
        log.append(1);
        upload(log.append(1));

        assertStops(running, ErrorCode.COMMIT_MISSING);
    }

    @Test
    void aLogThatWasCleanedPastTheCheckpointIsNoticed() throws IOException {
        Publisher running = startAndGoQuiet();
        log.append(1);
        log.append(1);

        Path checkpoint = TestCheckpoint.write(
                log,
                3,
                TestLog.protocol(),
                Files.readAllLines(log.file(0)).stream()
                        .filter(line -> line.contains("metaData"))
                        .findFirst()
                        .orElseThrow());
        s3.put("t/_delta_log/" + checkpoint.getFileName(), Files.readAllBytes(checkpoint));
        upload(3);
        s3.delete(keyOf(0));
        s3.delete(keyOf(1));

        assertStops(running, ErrorCode.HISTORY_LOST);
    }

    @Test
    void aTableThatWasReplacedByAShorterOneIsNoticed() throws IOException {
        Publisher running = startAndGoQuiet();
        Files.writeString(log.file(0), TestLog.protocol() + "\n" + TestLog.metadata("another", TestLog.FEED_ON));
        upload(0);
        s3.delete(keyOf(1));

        assertStops(running, ErrorCode.TABLE_REPLACED);
    }

    @Test
    void aRestartDownloadsNoCommitUnlessAnotherHasTakenItsPlace() throws IOException {
        Set<String> asked = ConcurrentHashMap.newKeySet();
        URI recording = serve(call -> {
            asked.add(call.getRequestMethod() + " " + call.getRequestURI().getPath());
            passOn(call);
        });
        rig.stop(startThrough(recording));
        assertThat(asked).contains("GET /lake/" + keyOf(1));
        asked.clear();

        Publisher again = rig.start();
        rig.awaitState(again, "t", State.CURRENT);
        rig.stop(again);
        assertThat(asked).doesNotContain("GET /lake/" + keyOf(1));

        Files.writeString(log.file(1), Files.readString(log.file(1)).replace("part-", "else-"));
        upload(1);
        assertStops(rig.start(), ErrorCode.TABLE_REPLACED);
    }

    @Test
    void aStoreThatDeniesAbsentFilesIsAskedOnceAndThenListed() throws IOException {
        AtomicInteger denials = new AtomicInteger();
        startThrough(serve(call -> {
            if (call.getRequestMethod().equals("HEAD")) {
                denials.incrementAndGet();
                call.sendResponseHeaders(403, -1);
            } else {
                passOn(call);
            }
        }));
        Rig.await().until(() -> denials.get() > 0);
        double listings = calls("list");
        Rig.await().until(() -> calls("list") >= listings + 20);

        upload(log.append(1));

        rig.awaitLines("t", rig.changes("t", 0));
        assertThat(denials).hasValue(1);
    }

    /** Puts a server in front of the store. */
    private URI serve(HttpHandler handler) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", call -> {
            try (call) {
                handler.handle(call);
            }
        });
        server.start();
        front = () -> server.stop(0);
        return URI.create("http://" + Loopback.HOST + ":" + server.getAddress().getPort());
    }

    private void passOn(HttpExchange call) throws IOException {
        HttpURLConnection store = (HttpURLConnection)
                s3.endpoint().resolve(call.getRequestURI()).toURL().openConnection();
        byte[] body = (store.getResponseCode() < 400 ? store.getInputStream() : store.getErrorStream()).readAllBytes();
        Optional.ofNullable(store.getHeaderField("ETag"))
                .ifPresent(tag -> call.getResponseHeaders().set("ETag", tag));
        call.sendResponseHeaders(store.getResponseCode(), body.length);
        call.getResponseBody().write(body);
    }
}
