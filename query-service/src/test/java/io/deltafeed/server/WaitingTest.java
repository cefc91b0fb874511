package io.deltafeed.server;

import static io.deltafeed.server.TestServer.share;
import static io.deltafeed.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.testkit.Relay;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WaitingTest {
    private final TestServer server = TestServer.shared();
    private TestLog log;
    private Client client;

    @BeforeEach
    void serve(@TempDir Path folder) {
        log = TestLog.create(folder.resolve("t"));
        client = server.serveTables(table(log.root()));
    }

    private List<CompletableFuture<Reply>> waitFor(int count, Client waiter) {
        String path = waiter.path("t", "/changes?startingVersion=1&waitSeconds=200");
        List<CompletableFuture<Reply>> replies =
                Stream.generate(() -> waiter.getLater(path)).limit(count).toList();
        awaitWaiters(count);
        return replies;
    }

    private void awaitWaiters(int count) {
        await().atMost(Duration.ofMinutes(2)).until(() -> server.metric("deltafeed_requests_waiting") == count);
    }

    @Test
    void aThousandWaitOnNoThreadAndAllGetTheCommit() {
        List<CompletableFuture<Reply>> replies = waitFor(1000, client);
        await().until(() -> Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .noneMatch(frame -> frame.getClassName().endsWith("QueryRoutes")));

        log.append(3);

        assertThat(replies).allSatisfy(reply -> assertThat(reply.join().ids()).hasSize(3));
        awaitWaiters(0);
        await().until(() -> server.metric("deltafeed_responses_active") == 0);
    }

    @Test
    void manyWaitersOnAStoreCostOnePoll() throws IOException {
        try (S3Server s3 = S3Server.start()) {
            server.serve(s3.storageYaml() + "shares:\n"
                    + share("lake", table("t", s3.upload(log.root(), "t"), "historyShared: true")));
            List<CompletableFuture<Reply>> replies = waitFor(40, client);
            String lists = "deltafeed_storage_calls_total{kind=\"list\"}";
            double before = server.metric(lists);
            long start = System.nanoTime();
            await().atMost(Duration.ofMinutes(1)).until(() -> server.metric(lists) >= before + 3);
            // A slow machine only raises this bound.
            assertThat(server.metric(lists) - before)
                    .isLessThan(4 + Duration.ofNanos(System.nanoTime() - start).toMillis() / 250.0);

            Path commit = log.file(log.append(1));
            s3.put("t/_delta_log/" + commit.getFileName(), Files.readAllBytes(commit));
            assertThat(replies)
                    .allSatisfy(reply -> assertThat(reply.join().ids()).hasSize(1));
        }
    }

    @Test
    void longPollsOnABucketThatHangsDoNotHoldUpALocalTable() throws IOException {
        try (S3Server s3 = S3Server.start();
                Relay relay = new Relay(s3.endpoint())) {
            List<String> tables = new ArrayList<>(List.of(table(log.root())));
            IntStream.range(0, 40)
                    .forEach(i -> tables.add(table("b" + i, s3.upload(log.root(), "b" + i), "historyShared: true")));
            server.serve(s3.storageYaml().replace(s3.endpoint().toString(), relay.url()) + "shares:\n"
                    + share("lake", tables.toArray(String[]::new)));
            CompletableFuture<Reply> local = waitFor(1, client).get(0);
            List<CompletableFuture<Reply>> hung = IntStream.range(0, 40)
                    .mapToObj(i -> client.getLater(client.path("b" + i, "/changes?startingVersion=1&waitSeconds=200")))
                    .toList();
            awaitWaiters(41);
            relay.freeze();
            String lists = "deltafeed_storage_calls_total{kind=\"list\"}";
            double before = server.metric(lists);
            await().pollDelay(Duration.ofSeconds(2)).until(() -> server.metric(lists) > before);

            log.append(1);

            assertThat(local.join().ids()).hasSize(1);
            assertThat(hung).as("no poll of the bucket has timed out yet").noneMatch(CompletableFuture::isDone);
            relay.cut();
            awaitWaiters(0);
        }
    }

    @Test
    void answers204WhenTheTimeIsUp() {
        for (int seconds : new int[] {0, 1}) {
            Reply reply = client.changes("t", "startingVersion=1&waitSeconds=" + seconds);
            assertThat(reply.status()).isEqualTo(204);
            assertThat(reply.header("Delta-Table-Version")).isEqualTo("0");
        }
    }

    @Test
    void waitsOnlyForTheNextVersion() {
        assertThat(client.changes("t", "startingVersion=0&waitSeconds=300").version())
                .isZero();
        assertThat(client.changes("t", "startingVersion=2&waitSeconds=300").invalid())
                .contains("after the latest");
        assertThat(client.changes("t", "startingVersion=1&endingVersion=0&waitSeconds=300")
                        .invalid())
                .contains("ends before");
        assertThat(client.changes("t", "startingVersion=1&waitSeconds=301").invalid())
                .contains("at most 300");
        assertThat(client.changes("t", "startingTimestamp=2999-01-01&waitSeconds=1")
                        .invalid())
                .contains("needs a startingVersion");
    }

    @Test
    void aTokenRevokedDuringTheWaitGetsNothing() {
        String shares = "shares:\n" + share("lake", table(log.root()));
        server.serve(shares + "recipients: [{name: acme, bearerToken: acme, shares: [lake]}]");
        CompletableFuture<Reply> reply = waitFor(1, client.withToken("acme")).get(0);

        server.serve(shares);
        log.append(1);

        reply.join().refusal(401, "UNAUTHENTICATED");
        await().until(() -> server.metric("deltafeed_responses_active") == 0);
    }

    @Test
    void aLogThatCannotBeReadEndsTheWaitAndFailsTheNextRequest() throws IOException {
        CompletableFuture<Reply> reply = waitFor(1, client).get(0);

        Files.delete(log.file(0));

        assertThat(reply.join().status()).isEqualTo(204);
        client.changes("t", "startingVersion=1&waitSeconds=200").refusal(404, "RESOURCE_DOES_NOT_EXIST");
    }
}
