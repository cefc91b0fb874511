package io.deltafeed.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.Relay;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A server with a heap of 256 MiB, and every kind of load at once. Linux only. Its name keeps it out of the ordinary
 * build; docs/guarantees.md has its command.
 */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class CrowdedServerRun {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @TempDir
    Path folder;

    @AutoClose
    DeltafeedProcess server;

    private String endpoint;

    private void serve(String storage, Stream<String> locations) throws IOException {
        Files.writeString(
                folder.resolve("deltafeed.yaml"),
                locations
                        .map(location ->
                                "{name: %s, location: '%s', historyShared: true, accessModes: [url, rows], keys: id}"
                                        .formatted(location.replaceFirst(".*/", ""), location))
                        .collect(joining(
                                ", ",
                                storage + "port: 0\nshares: [{name: s, schemas: [{name: d, tables: [",
                                "]}]}]\n")));
        server = DeltafeedProcess.in(folder)
                .jvmFlags("-Xmx256m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError")
                .start("serve");
        endpoint = server.awaitOutput("Serving .* at (\\S+)\n").group(1);
    }

    /** Serves the tables many, quiet and large, and returns the log of the quiet one. */
    private TestLog serveWithFullCache(String settings) throws IOException {
        TestLog many = TestLog.create(folder.resolve("many"));
        IntStream.range(0, Scale.of(3000)).forEach(i -> many.append(100));
        TestLog quiet = TestLog.create(folder.resolve("quiet"));
        new BulkTable(folder.resolve("large"), BulkFile.ofUpdates(folder.resolve("large.parquet"), Scale.of(400_000)))
                .commitFile();
        serve(settings, Stream.of("many", "quiet", "large"));
        assertThat(get("many/changes?startingVersion=0").join()).isEqualTo(200);
        return quiet;
    }

    /** Reads the whole response, and gives its status. */
    private CompletableFuture<Integer> get(String route) {
        return HTTP.sendAsync(
                        HttpRequest.newBuilder(URI.create(endpoint + "/shares/s/schemas/d/tables/" + route))
                                .build(),
                        HttpResponse.BodyHandlers.discarding())
                .thenApply(HttpResponse::statusCode);
    }

    private List<CompletableFuture<Integer>> get(int count, String route) {
        return Stream.generate(() -> get(route)).limit(count).toList();
    }

    private void awaitLongPolls(int count) {
        HttpRequest metrics = HttpRequest.newBuilder(URI.create(endpoint).resolve("/actuator/prometheus"))
                .build();
        Deployment.await()
                .until(() -> HTTP.send(metrics, HttpResponse.BodyHandlers.ofString())
                        .body()
                        .contains("deltafeed_requests_waiting " + count + ".0"));
    }

    private static List<Integer> statuses(List<CompletableFuture<Integer>> replies) {
        return replies.stream().map(CompletableFuture::join).toList();
    }

    @Test
    void aFullCacheAThousandLongPollsAndThirtyLargeUpdates() throws IOException {
        TestLog quiet = serveWithFullCache("");
        List<CompletableFuture<Integer>> polls = get(1000, "quiet/changes?startingVersion=1&waitSeconds=300");
        awaitLongPolls(1000);

        long began = System.nanoTime();
        List<CompletableFuture<Integer>> updates = get(30, "large/rows?startingVersion=1");
        List<Integer> others = statuses(get(4, "many/changes?startingVersion=0"));
        List<Integer> rows = statuses(updates);
        quiet.append(1);

        assertThat(others).contains(200).isSubsetOf(200, 429);
        assertThat(rows).contains(200).isSubsetOf(200, 429);
        assertThat(statuses(polls)).containsOnly(200);
        System.out.printf(
                "30 updates beside 1,000 long polls and a full cache: %.0f s, %d refused, %s%n",
                (System.nanoTime() - began) / 1e9, Collections.frequency(rows, 429), server.usage());
    }

    @Test
    void everyKindOfClientThatHoldsMemoryAndDoesNotGoOn() throws Exception {
        TestLog quiet = serveWithFullCache("requestTimeoutSeconds: 300\n");
        List<Socket> sockets = new ArrayList<>();

        send(5000, "quiet/version HTTP/1.1\r\nHost: localhost\r\n\r\n", sockets);
        Deployment.await()
                .ignoreExceptions()
                .until(() -> get("quiet/changes?startingVersion=0").join() == 200);
        List<CompletableFuture<Integer>> polls = get(1000, "quiet/changes?startingVersion=1&waitSeconds=300");
        awaitLongPolls(1000);
        send(30, "large/rows?startingVersion=1 HTTP/1.1\r\nHost: localhost\r\n\r\n", sockets);
        send(100, "many/changes?startingVersion=0 HTTP/1.1\r\nHost: localhost\r\n\r\n", sockets);
        send(3000, "quiet/version HTTP/1.1\r\nHost: local", sockets);
        Thread.sleep(60_000);
        System.out.printf("Idle, stalled and half-sent requests beside 1,000 long polls: %s%n", server.usage());
        for (Socket socket : sockets) {
            socket.close();
        }

        Deployment.await()
                .ignoreExceptions()
                .until(() -> get("quiet/changes?startingVersion=0").join() == 200);
        quiet.append(1);
        assertThat(statuses(polls)).contains(200).isSubsetOf(200, 429);
    }

    /** Each request has a connection of its own, from which nothing is read. */
    private void send(int count, String fromTableOn, List<Socket> sockets) throws IOException {
        URI server = URI.create(endpoint);
        for (int i = 0; i < count; i++) {
            Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.getPort());
            sockets.add(socket);
            socket.getOutputStream()
                    .write(("GET " + server.getPath() + "/shares/s/schemas/d/tables/" + fromTableOn).getBytes(UTF_8));
        }
    }

    @Test
    void aLocalCommitBesideLongPollsOnABucketThatHangs() throws Exception {
        TestLog local = TestLog.create(folder.resolve("local"));
        try (S3Server s3 = S3Server.start();
                Relay relay = new Relay(s3.endpoint())) {
            serve(
                    s3.storageYaml().replace(s3.endpoint().toString(), relay.url()),
                    Stream.concat(
                            Stream.of("local"),
                            IntStream.range(0, 40).mapToObj(i -> s3.upload(local.root(), "b" + i))));
            List<CompletableFuture<Integer>> hung = IntStream.range(0, 40)
                    .mapToObj(i -> get("b" + i + "/changes?startingVersion=1&waitSeconds=300"))
                    .toList();
            CompletableFuture<Integer> poll = get("local/changes?startingVersion=1&waitSeconds=300");
            awaitLongPolls(41);
            relay.freeze();
            Thread.sleep(2000);

            long began = System.nanoTime();
            local.append(1);

            assertThat(poll.join()).isEqualTo(200);
            System.out.printf("A local commit beside 40 hanging tables: %.0f ms%n", (System.nanoTime() - began) / 1e6);
            assertThat(hung).noneMatch(CompletableFuture::isDone);
        }
    }
}
