package io.deltafeed.server;

import static io.deltafeed.server.ShareClient.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.deltafeed.actions.FileAction;
import io.deltafeed.actions.RemoveFile;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.sharing.SharingSettings;
import io.deltafeed.storage.Location;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.FakeShare;
import io.deltafeed.testkit.FakeShare.Reply;
import io.deltafeed.testkit.FakeShare.Request;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A share is someone else's server. Every host here is the one fake on loopback, whatever its name makes it pass for. */
class ShareGuardsTest {
    private static final String VERSION = "delta-table-version";

    @AutoClose
    final ShareClient client = new ShareClient();

    final FakeShare fake = client.fake;

    @TempDir
    Path folder;

    Path orders;
    DeltaTable shared;

    @BeforeEach
    void share() {
        orders = Corpus.unpack("orders", folder);
        shared = client.share(orders);
    }

    @ParameterizedTest
    @CsvSource({
        "public, public, true", "public, private, false", "public, loopback, false", "public, link-local, false",
        "private, public, true", "private, private, true", "private, loopback, false", "private, link-local, false",
        "loopback, private, true", "loopback, loopback, true", "loopback, link-local, false"
    })
    void aShareCannotPointFurtherInThanItIs(String ofShare, String ofFiles, boolean isRead) {
        fake.editUrls(url -> url.replace("127.0.0.1", ofFiles + ".files.test"));
        DeltaTable table = client.open(orders, endpointAt(ofShare), ShareClient.EAGER);
        if (isRead) {
            assertThat(ShareClient.history(table))
                    .isEqualTo(ShareClient.history(client.open(orders, client.realEndpoint(), ShareClient.EAGER)));
        } else {
            assertFails(ErrorCode.SHARE_DENIED, () -> ShareClient.history(table))
                    .contains("has a " + ofFiles + " address", "remoteShares.privateHosts");
            assertThat(fake.requests()).noneMatch(Request::isDownload);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "private.files.test, true",
        "files.test, true",
        "127.0.0.0/8, true",
        "other.test, false",
        "10.0.0.0/8, false"
    })
    void theOperatorCanAllowAHost(String allowed, boolean isRead) {
        fake.editUrls(url -> url.replace("127.0.0.1", "private.files.test"));
        DeltaTable table = client.open(
                orders, endpointAt("public"), new SharingSettings(Duration.ZERO, List.of(allowed), Optional.empty()));
        assertThat(catchThrowable(() -> ShareClient.history(table)) == null).isEqualTo(isRead);
        assertThat(fake.requests().stream().anyMatch(Request::isDownload)).isEqualTo(isRead);
    }

    @Test
    void aDownloadFollowsRedirectsUnderTheSameGuardAndWithoutTheToken() {
        AtomicReference<String> host = new AtomicReference<>("public.other.test");
        fake.editUrls(url -> url.replace("127.0.0.1", "public.files.test"))
                .handle((request, usual) -> request.headers().get("host").startsWith("public.files")
                        ? Reply.of(307, "")
                                .with("location", "http://" + host.get() + ":" + fake.port() + request.target())
                                .with("set-cookie", "a=b")
                        : usual.get());
        DeltaTable table = client.open(orders, endpointAt("public"), ShareClient.EAGER);
        assertThat(ShareClient.history(table)).isNotEmpty();
        assertThat(fake.requests())
                .anyMatch(Request::isDownload)
                .allSatisfy(request -> assertThat(request.toString().contains(TestServer.TOKEN))
                        .isEqualTo(!request.isDownload()));
        assertThat(fake.requests())
                .filteredOn(Request::isDownload)
                .allSatisfy(request -> assertThat(request.headers().keySet())
                        .containsExactlyInAnyOrder("host", "range", "user-agent", "connection"));

        host.set("link-local.test");
        assertFails(ErrorCode.SHARE_DENIED, () -> ShareClient.history(table)).contains("link-local address");
        assertThat(fake.requests())
                .noneMatch(request -> request.headers().get("host").startsWith("link-local"));
        host.set("public.files.test");
        assertFails(ErrorCode.SHARE_DENIED, () -> ShareClient.history(table)).contains("redirects more than 5 times");
    }

    @Test
    void theTokenFollowsNoRedirect() {
        fake.handle((request, usual) -> Reply.of(302, "").with("location", endpointAt("public") + "/elsewhere"));
        assertFails(ErrorCode.SHARE_DENIED, shared::latestVersion).contains("redirect");
        assertThat(fake.requests()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "file://",
                "file:",
                "",
                "jar:file:",
                "s3://bucket",
                "//127.0.0.1",
                "http://user:password@127.0.0.1:1",
                "http://"
            })
    void aUrlCannotNameADiskOrABucket(String start) throws IOException {
        try (Stream<Path> files = Files.list(orders)) {
            Path readable = files.filter(file -> file.toString().endsWith(".parquet"))
                    .findFirst()
                    .orElseThrow();
            fake.editUrls(url -> start + readable + "?" + FakeShare.SIGNATURE);
        }
        assertFails(ErrorCode.SHARE_DENIED, () -> ShareClient.history(shared))
                .contains("is not a plain https:// or http:// URL");
    }

    @Test
    void aUrlIsSentAsItWasSigned() {
        String odd = "//a%2Fb/./c%3Dd+e?x=%2B+%7e&sig=";
        fake.editUrls(url -> url.replace("?sig=", odd));
        assertThat(ShareClient.history(shared)).isNotEmpty();
        assertThat(fake.requests())
                .filteredOn(Request::isDownload)
                .allMatch(request -> request.target().contains(odd));
    }

    @Test
    void aDeletionVectorThatIsNoUrlIsNotLookedForOnTheDisk() {
        DeltaTable table = client.share(Corpus.unpack("deletion-vectors", folder));
        fake.editLines(lines -> lines.replaceAll(
                "\"storageType\":\"p\",\"pathOrInlineDv\":\"[^\"]+",
                "\"storageType\":\"u\",\"pathOrInlineDv\":\"ab^-aqEH.-t@S}K{vb[*k^"));
        assertFails(
                        ErrorCode.SHARE_DENIED,
                        () -> ShareClient.events(
                                table,
                                ShareClient.ROWS.withFeed(Feed.FILES),
                                StreamPosition.before(table, 0),
                                table.latestVersion()))
                .contains("vector-", "not a plain");
    }

    @ParameterizedTest
    @CsvSource({"400, HISTORY_LOST", "401, SHARE_DENIED", "404, TABLE_NOT_FOUND", "409, SHARE_DENIED"})
    void theServersWordsAreShownWithoutSecrets(int status, ErrorCode code) {
        String message = "No luck\nwith " + TestServer.TOKEN + " at https://x.test/f?sig=" + FakeShare.SIGNATURE
                + " or sig=" + FakeShare.SIGNATURE;
        fake.handle((request, usual) -> request.body().contains("\"endingVersion\":1,")
                ? Reply.of(status, Json.MAPPER.writeValueAsString(Map.of("errorCode", "NO", "message", message)))
                : usual.get());
        assertFails(code, () -> shared.commit(1)).contains("HTTP " + status + " NO, No luck with *** at *** or ***");
    }

    @Test
    void anIdThatIsAUrlStaysOutOfMessages() {
        fake.editLines(lines -> lines.replaceAll("\"file\":\\{\"id\":\"", "$0https://x.test/?" + FakeShare.SIGNATURE));
        assertThat(shared.commit(1).files(Feed.FILES).toList())
                .isNotEmpty()
                .allMatch(file -> file.path().matches("files/1/\\p{XDigit}{64}"));
    }

    @ParameterizedTest
    @CsvSource({
        "404, FILE_MISSING, VACUUM",
        "403, SHARE_DENIED, even a new URL",
        "200, SHARE_DENIED, ignores the byte range"
    })
    void storageThatRefusesANewUrlStopsTheTable(int status, ErrorCode code, String words) {
        Location file = shared.dataFiles()
                .resolve(shared.commit(1).files(Feed.FILES).first().path());
        fake.handle((request, usual) -> request.isDownload() ? Reply.of(status, request.target()) : usual.get());
        assertFails(code, () -> {
                    try (InputStream in = shared.dataFiles().open(file, 4, 4)) {
                        in.read();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                })
                .contains(words);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "^.*|<html>Log in</html>|a line is not JSON",
                "^.*\\n||does not begin with a protocol line",
                "\\{\"file\"|{\"novelty\"|does not allow there",
                "\"version\":1,\"timestamp\"|\"timestamp\"|has no version",
                "\"version\":1,\"timestamp\"|\"version\":0,\"timestamp\"|an earlier version",
                "\"id\":\"\\w{64}\",||has no id",
                "\"partitionValues\":\\{}|\"partitionValues\":{\"a\":[]}|wrong type"
            })
    void anAnswerThatBreaksTheProtocolIsRefused(String pattern, String replacement, String words) {
        fake.editLines(lines -> lines.replaceFirst(pattern, replacement == null ? "" : replacement));
        assertFails(ErrorCode.SHARE_DENIED, () -> shared.commit(1)).contains(words);
    }

    @Test
    void pagesThatNeverEndAreRefused() {
        AtomicInteger pages = new AtomicInteger();
        AtomicReference<Reply> first = new AtomicReference<>();
        fake.handle((request, usual) -> {
            if (!request.listsFiles()) {
                return usual.get();
            }
            Reply reply = first.updateAndGet(known -> known == null ? usual.get() : known);
            return reply.withText(reply.text().lines().limit(2).collect(joining("\n"))
                    + "\n{\"endStreamAction\":{\"nextPageToken\":\"p" + pages.incrementAndGet() + "\"}}\n");
        });
        assertFails(ErrorCode.SHARE_DENIED, () -> shared.commit(1)).contains("pages do not end");
    }

    @Test
    void aLineThatWouldFillTheHeapIsRefused() {
        fake.editLines(lines -> lines.replaceFirst(
                "\\{\"file\":\\{", "$0\"x\":[" + "{},".repeat(HeapPlan.MAX_ACTION_CHARS / 40) + "1],"));
        assertFails(ErrorCode.LIMIT_EXCEEDED, () -> shared.commit(1)).contains("too many values");
        fake.editLines(lines -> "x".repeat(HeapPlan.MAX_ACTION_CHARS + 1));
        assertFails(ErrorCode.LIMIT_EXCEEDED, () -> shared.commit(1)).contains("a 64th of the heap");
    }

    @Test
    void aRangeThatAServerTakesAsAHintIsCutToSize() {
        List<FileAction> expected = shared.commit(1).files(Feed.FILES).toList();
        fake.editLines(lines ->
                lines.replaceAll("(?m)^(\\{\"file\":\\{\"id\":\")(.*\"version\":)1(,.*\\n)", "$0$1later$2\\2$3"));
        assertThat(shared.commit(1).files(Feed.FILES).toList()).isNotEmpty().isEqualTo(expected);
    }

    @Test
    void answersThatWouldGiveWrongRowsAreRefused() {
        fake.asOldServer().editLines(lines -> lines.replace("\"minReaderVersion\":1", "\"minReaderVersion\":2"));
        assertFails(ErrorCode.SHARE_DENIED, () -> shared.commit(1)).contains("parquet format, which cannot carry");
        fake.handle((request, usual) -> usual.get().with("fileidhash", "parquet"));
        assertFails(ErrorCode.SHARE_DENIED, () -> shared.commit(1)).contains("file ids");
        fake.handle((request, usual) -> request.listsFiles() ? usual.get().with(VERSION, "4") : usual.get());
        assertFails(ErrorCode.HISTORY_LOST, () -> shared.snapshot(1)).contains("another version");
    }

    @Test
    void aRemoveWithoutItsPartitionValuesStopsTheTable() {
        DeltaTable table = client.share(Corpus.unpack("partitioned", folder));
        fake.editLines(
                lines -> lines.replaceAll("(\"remove\":\\{\"path\":\"[^\"]+\"),\"partitionValues\":\\{[^}]+}", "$1"));
        assertFails(
                        ErrorCode.LOG_CORRUPT,
                        () -> ShareClient.events(
                                table,
                                ShareClient.ROWS.withFeed(Feed.FILES),
                                StreamPosition.before(table, 0),
                                table.latestVersion()))
                .contains("partition values");

        // Spark leaves out a value that is null.
        fake.editLines(
                lines -> lines.replaceAll("(\"remove\":\\{\"path\":\"[^\"]+\",\"partitionValues\":)\\{[^}]+}", "$1{}"));
        assertThat(table.commits(0, table.latestVersion())
                        .flatMap(commit -> commit.files(Feed.FILES))
                        .toList())
                .anyMatch(file ->
                        file instanceof RemoveFile && file.partitionValues().isEmpty());
    }

    @Test
    void anAnswerWhoseEndCannotBeToldIsRefused() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            Thread unframed = new Thread(() -> {
                while (!socket.isClosed()) {
                    try (Socket one = socket.accept()) {
                        one.getOutputStream()
                                .write(("HTTP/1.0 200 OK\r\nDelta-Table-Version: 1\r\n\r\n" + TestLog.protocol() + "\n"
                                                + TestLog.metadata("id", Map.of()) + "\n")
                                        .getBytes(UTF_8));
                        one.shutdownOutput();
                        one.getInputStream().readAllBytes();
                    } catch (IOException closed) {
                        // The loop ends with the socket.
                    }
                }
            });
            unframed.start();
            DeltaTable table = client.open(orders, "http://127.0.0.1:" + socket.getLocalPort(), ShareClient.EAGER);
            assertFails(ErrorCode.SHARE_DENIED, () -> table.commit(1)).contains("could pass for the whole");
        }
    }

    @Test
    void aRevokedTokenSaysWhomToAskAndANewFileNeedsNoRestart() throws IOException {
        Path profile = FakeShare.profile(folder.resolve("partner.share"), fake.endpoint(), "revoked");
        DeltaTable table = client.through(profile, "orders", ShareClient.EAGER);
        assertFails(ErrorCode.SHARE_DENIED, table::latestVersion)
                .contains("expired or been revoked", "Ask the share's provider", profile.toString());
        Files.writeString(
                profile, Files.readString(profile).replace("{", "{\"expirationTime\":\"2021-11-12T00:12:29.0Z\","));
        assertFails(ErrorCode.SHARE_DENIED, table::latestVersion).contains("expired at 2021-11-12T00:12:29Z");
        assertThat(fake.requests()).hasSize(2);

        FakeShare.profile(profile, fake.endpoint(), TestServer.TOKEN);
        assertThat(table.latestVersion()).isEqualTo(shared.latestVersion());
    }

    @Test
    void aProfileOfVersion2LogsInWithClientCredentials() throws IOException {
        Path profile = Files.writeString(folder.resolve("partner.share"), """
                {"shareCredentialsVersion": 2, "type": "oauth_client_credentials", "endpoint": "%1$s",
                 "tokenEndpoint": "%1$s/token", "clientId": "me", "clientSecret": "a secret", "scope": "read"}
                """.formatted(fake.endpoint()));
        Deque<String> answers = new ArrayDeque<>(Stream.of("revoked", TestServer.TOKEN)
                .map("{\"access_token\": \"%s\", \"expires_in\": \"3600\"}"::formatted)
                .toList());
        fake.handle((request, usual) ->
                request.target().endsWith("/token") ? Reply.of(200, answers.remove()) : usual.get());
        assertThat(ShareClient.history(client.through(profile, "orders", ShareClient.EAGER)))
                .isEqualTo(ShareClient.history(shared));
        assertThat(fake.requests())
                .filteredOn(request -> request.target().endsWith("/token"))
                .hasSize(2)
                .allSatisfy(request -> {
                    assertThat(request.body()).isEqualTo("grant_type=client_credentials&scope=read");
                    assertThat(request.headers())
                            .containsEntry(
                                    "authorization",
                                    "Basic " + Base64.getEncoder().encodeToString("me:a+secret".getBytes(UTF_8)));
                });

        Files.writeString(profile, Files.readString(profile).replace("a secret", "another"));
        answers.add("{\"error\": \"invalid_client\"}");
        assertFails(ErrorCode.SHARE_DENIED, client.through(profile, "orders", ShareClient.EAGER)::latestVersion)
                .contains("invalid_client", "Ask the share's provider");
        answers.add(" ".repeat(33 << 20));
        assertFails(ErrorCode.SHARE_DENIED, client.through(profile, "orders", ShareClient.EAGER)::latestVersion)
                .contains("more than 32 MiB");
    }

    private String endpointAt(String reach) {
        return fake.endpoint().replace("127.0.0.1", reach + ".share.test");
    }
}
