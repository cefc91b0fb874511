package io.deltafeed.server;

import static io.deltafeed.server.ShareClient.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.FileAction;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.Bound;
import io.deltafeed.log.Commit;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Snapshot;
import io.deltafeed.log.Start;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.EventCursor;
import io.deltafeed.rows.RowCursor;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.sharing.SharingSettings;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.FakeShare;
import io.deltafeed.testkit.FakeShare.Reply;
import io.deltafeed.testkit.FakeShare.Request;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Positions, expiring URLs, politeness and replaced tables, for a table that is read through a share. */
class ShareFollowingTest {
    private static final RowOptions KEYED = ShareClient.ROWS.withKeys(List.of("id"));

    private static final SharingSettings RARE_POLLS =
            new SharingSettings(Duration.ofDays(1), List.of(), Optional.empty());

    @AutoClose
    final ShareClient client = new ShareClient();

    final FakeShare fake = client.fake;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aPositionHoldsHoweverTheFilesAreOrdered(long seed) {
        PeopleTable people = new PeopleTable(folder.resolve("people"), seed);
        IntStream.range(0, 4).forEach(version -> people.append(12));
        long snapshot = people.latestVersion();
        IntStream.range(0, 4).forEach(version -> people.change());
        DeltaTable first = client.share(people.root());
        RowOptions options = seed == 1 ? KEYED : ShareClient.ROWS;
        StreamPosition start = StreamPosition.snapshotOf(first, snapshot);
        List<String> all = new ArrayList<>();
        List<StreamPosition> positions = new ArrayList<>();
        try (EventCursor events =
                new EventCursor(RowStream.open(first, options, start, people.latestVersion()), start)) {
            while (!events.isFinished()) {
                if (events.await(Duration.ofMinutes(1))) {
                    all.add(ShareClient.textOf(events.take()));
                    positions.add(events.position());
                }
            }
        }

        fake.misbehave(seed);
        new Random(seed).ints(6, 0, all.size()).forEach(stop -> {
            DeltaTable again = client.open(people.root(), fake.endpoint(), ShareClient.EAGER);
            String cursor = RowCursor.at(positions.get(stop), options).text();
            assertThat(ShareClient.events(
                            again, options, RowCursor.parse(cursor).position(), people.latestVersion()))
                    .isEqualTo(all.subList(stop + 1, all.size()));
            assertThat(new String(Base64.getUrlDecoder().decode(cursor), UTF_8))
                    .doesNotContain("http", FakeShare.SIGNATURE);
        });
    }

    @Test
    void aDownloadGoesOnAtTheSameByteWithANewUrl() throws IOException {
        RandomTable table = tableWith(1);
        DeltaTable shared = client.share(table.root());
        Commit commit = shared.commit(1);
        FileAction file = commit.files(Feed.FILES).first();
        AtomicBoolean isFirst = new AtomicBoolean(true);
        fake.handle((request, usual) -> {
            Reply reply = usual.get();
            if (!request.isDownload() || !isFirst.getAndSet(false)) {
                return reply;
            }
            fake.expireUrls();
            return reply.cutAt(100);
        });
        try (InputStream in = shared.dataFiles().open(shared.dataFiles().resolve(file.path()), 0, file.size())) {
            String path = client.direct(table.root())
                    .commit(1)
                    .files(Feed.FILES)
                    .first()
                    .path();
            assertThat(in.readAllBytes())
                    .isEqualTo(Files.readAllBytes(table.root().resolve(path)));
        }
        assertThat(requests(Request::isDownload)
                        .map(request -> request.headers().get("range").replaceFirst("-.*", "")))
                .containsExactly("bytes=0", "bytes=100", "bytes=100");
    }

    @Test
    void oneRenewalServesAllFilesOfAPausedSnapshot() {
        RandomTable table = tableWith(30);
        DeltaTable shared = client.share(table.root());
        StreamPosition start = StreamPosition.snapshotOf(shared, 30);
        fake.expireUrls();
        assertThat(ShareClient.events(shared, KEYED, start, 30))
                .hasSize(table.rows().size());
        assertThat(requests(request -> request.body().equals("{\"version\":30}")))
                .hasSize(2);
    }

    @Test
    void rangesAreBoundedAndGrowFromTen() {
        TestLog log = TestLog.create(folder.resolve("long"));
        IntStream.range(0, 400).forEach(version -> log.append(1));
        assertThat(client.share(log.root())
                        .commits(0, 400)
                        .map(commit -> commit.version() + ":" + commit.fileCount(Feed.CHANGES))
                        .toList())
                .isEqualTo(IntStream.rangeClosed(0, 400)
                        .mapToObj(version -> version + ":" + Math.min(version, 1))
                        .toList());
        List<Long> sizes = requests(Request::listsFiles)
                .map(request -> numberIn(request, "endingVersion") - numberIn(request, "startingVersion") + 1)
                .toList();
        assertThat(sizes)
                .startsWith(10L)
                .contains(100L)
                .allMatch(size -> size <= 100)
                .hasSizeLessThan(20);
    }

    @Test
    void aServerThatCannotWaitIsAskedOnceInAnInterval() {
        RandomTable table = tableWith(1);
        client.share(table.root());
        fake.handle((request, usual) -> request.target().contains("waitSeconds") ? Reply.of(400, "") : usual.get());
        Duration interval = Duration.ofMillis(1500);
        DeltaTable shared =
                client.open(table.root(), fake.endpoint(), new SharingSettings(interval, List.of(), Optional.empty()));
        try (RowStream stream = RowStream.follow(shared, KEYED, Start.LATEST)) {
            stream.take().close();
            for (int commits = 0; commits < 2; commits++) {
                long version = table.append(1);
                IntStream.range(0, 50).forEach(again -> shared.latestVersion());
                awaitVersion(stream, version);
            }
        }
        List<Long> times = requests(request -> request.target().endsWith("/version"))
                .map(Request::nanos)
                .toList();
        assertThat(IntStream.range(1, times.size()).mapToObj(i -> Duration.ofNanos(times.get(i) - times.get(i - 1))))
                .hasSizeGreaterThan(1)
                .allMatch(gap -> gap.compareTo(interval) >= 0);
        assertThat(requests(request -> request.target().contains("waitSeconds")))
                .hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDeltafeedServerTellsOfEachCommitWithoutBeingPolled(boolean hasFeed) {
        RandomTable table = tableWith(1);
        if (!hasFeed) {
            table.toggleFeed();
        }
        client.share(table.root());
        DeltaTable shared = client.open(table.root(), fake.endpoint(), RARE_POLLS);
        try (RowStream stream = RowStream.follow(shared, KEYED.withFeed(Feed.AUTO), Start.LATEST)) {
            stream.take().close();
            for (int commits = 0; commits < 3; commits++) {
                awaitVersion(stream, table.append(1));
            }
        }
    }

    @Test
    void aVersionThatAnotherProcessHasSeenIsNotRefusedBetweenPolls() {
        RandomTable table = tableWith(1);
        client.share(table.root());
        DeltaTable shared = client.open(table.root(), fake.endpoint(), RARE_POLLS);
        assertThat(shared.latestVersion()).isOne();
        table.append(1);
        assertThat(shared.latestVersion()).isOne();
        assertThat(StreamPosition.find(shared, KEYED, new Bound.Version(3)).nextVersion())
                .isEqualTo(3);
        table.append(1);
        assertThat(shared.commit(3).fileCount(Feed.FILES)).isPositive();
    }

    @Test
    void requestsThatFollowEachOtherUseOneConnection() throws IOException {
        DeltaTable shared = client.share(tableWith(3).root());
        for (long version = 1; version <= 3; version++) {
            assertThat(shared.stateAt(version).metadata().recordsChanges()).isTrue();
            Commit commit = shared.commit(version);
            try (InputStream in = shared.dataFiles()
                    .open(
                            shared.dataFiles()
                                    .resolve(commit.files(Feed.CHANGES).first().path()),
                            0,
                            4)) {
                assertThat(in.readNBytes(4)).asString().isEqualTo("PAR1");
            }
        }
        assertThat(requests(any -> true).map(Request::clientPort).distinct()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/changes", "/query"})
    void aServerThatEndsARangeEarlyLosesNoVersion(String route) {
        RandomTable table = tableWith(3);
        DeltaTable shared = client.share(table.root());
        List<String> whole = ShareClient.history(shared);
        AtomicBoolean lags = new AtomicBoolean(true);
        fake.handle((request, usual) -> {
            Reply reply = usual.get();
            return request.target().contains(route) && numberIn(request, "endingVersion") == 3 && lags.getAndSet(false)
                    ? reply.withText(reply.text().replaceAll("(?m)^.*\"version\":[23],.*\\n", ""))
                    : reply;
        });
        try (RowStream stream = RowStream.follow(
                shared,
                KEYED,
                RowCursor.at(StreamPosition.before(shared, 0), KEYED),
                Optional.of(new Bound.Version(3)))) {
            assertThat(stream.events().map(ShareClient::textOf).toList()).isEqualTo(whole);
        }
        assertThat(lags).isFalse();
    }

    @Test
    void aStreamThatEndsAtATimeHasTheCommitsSinceTheLastPoll() {
        RandomTable table = tableWith(1);
        client.share(table.root());
        DeltaTable shared = client.open(table.root(), fake.endpoint(), RARE_POLLS);
        RowCursor start = RowCursor.at(StreamPosition.before(shared, 0), KEYED);
        table.append(2);
        Instant end = Instant.ofEpochMilli(client.direct(table.root()).commit(2).timestampMillis());
        await().until(() -> Instant.now().isAfter(end.plusMillis(1)));
        assertThat(RowStream.follow(shared, KEYED, start, Optional.of(new Bound.Time(end)))
                        .events()
                        .toList())
                .hasSize(table.rows().size());
    }

    @Test
    void retryAfterHoldsForEveryRequestAndALongOneShowsAsAFault() {
        DeltaTable shared = client.share(tableWith(1).root());
        AtomicReference<String> pause = new AtomicReference<>("1");
        fake.handle((request, usual) -> Optional.ofNullable(pause.getAndSet(null))
                .map(seconds -> Reply.of(429, "").with("retry-after", seconds))
                .orElseGet(usual));
        assertThat(shared.latestVersion()).isEqualTo(1);
        assertThat(Duration.ofNanos(
                        fake.requests().get(1).nanos() - fake.requests().get(0).nanos()))
                .isGreaterThanOrEqualTo(Duration.ofSeconds(1));

        pause.set("120");
        assertFails(ErrorCode.SHARE_UNAVAILABLE, () -> shared.stateAt(1)).contains("Retry-After");
        int asked = fake.requests().size();
        assertFails(ErrorCode.SHARE_UNAVAILABLE, () -> shared.commit(1));
        assertThat(fake.requests()).hasSize(asked);
    }

    @Test
    void aReplacedOrRewoundTableStops() throws IOException {
        TestLog log = TestLog.create(folder.resolve("t"));
        IntStream.range(0, 3).forEach(version -> log.append(2));
        DeltaTable shared = client.share(log.root());
        Anchor anchor = Anchor.at(shared, 3);
        Anchor beforeStart = Anchor.before(shared, 1);
        anchor.requireIn(shared);

        Files.delete(log.file(3));
        assertFails(ErrorCode.TABLE_REPLACED, () -> anchor.requireIn(shared)).contains("ends at version 2");
        Files.writeString(log.file(3), TestLog.add("another.parquet"));
        assertFails(ErrorCode.TABLE_REPLACED, () -> anchor.requireIn(shared)).contains("version 3 is not the commit");
        beforeStart.requireIn(shared);

        FileUtils.deleteDirectory(log.root().toFile());
        TestLog other = new TestLog(log.root());
        other.commit(TestLog.protocol(), TestLog.metadata("another id", TestLog.FEED_ON));
        IntStream.range(0, 3).forEach(version -> other.append(2));
        assertFails(ErrorCode.TABLE_REPLACED, () -> anchor.requireIn(shared));
        assertFails(ErrorCode.TABLE_REPLACED, () -> beforeStart.requireIn(shared))
                .contains("another id");
    }

    @Test
    void aTableThatIsReplacedBetweenTwoRequestsOfARangeStops() throws IOException {
        TestLog log = TestLog.create(folder.resolve("t"));
        IntStream.range(0, 15).forEach(version -> log.append(1));
        Sequence<Commit> commits = client.share(log.root()).commits(0, 15).skip(9);
        assertThat(commits.next().version()).isEqualTo(9);
        Files.writeString(log.file(9), TestLog.add("of-another-table.parquet"));
        assertFails(ErrorCode.TABLE_REPLACED, commits::next);
    }

    @Test
    void theVersionsBeforeADamagedOneAreGiven() throws IOException {
        TestLog log = TestLog.create(folder.resolve("t"));
        IntStream.range(0, 30).forEach(version -> log.append(1));
        Files.writeString(log.file(17), "{\"add\":");
        List<Long> given = new ArrayList<>();
        DeltaTable shared = client.share(log.root());
        assertFails(ErrorCode.LOG_CORRUPT, () -> shared.commits(0, 30).forEach(commit -> given.add(commit.version())))
                .contains("version 17");
        assertThat(given).isEqualTo(LongStream.range(0, 17).boxed().toList());
    }

    @Test
    void historyThatIsSharedFromALaterVersionBeginsWithItsSnapshot() {
        RandomTable table = tableWith(9);
        DeltaTable shared = client.share(table.root());
        client.server.serveTables(TestServer.table("t", table.root(), "historyShared: true, startVersion: 6"));
        assertThat(shared.earliestVersion()).isEqualTo(6);
        StreamPosition start = StreamPosition.find(shared, KEYED, Start.EARLIEST);
        assertThat(start.snapshot().version()).isEqualTo(6);
        assertThat(ShareClient.events(shared, KEYED, start, 9))
                .hasSize(table.rows().size());
        assertFails(ErrorCode.HISTORY_LOST, () -> shared.commit(2))
                .contains("does not give version 2", "before version 6");

        client.server.serveTables(TestServer.table("t", table.root(), "historyShared: true, startVersion: 2"));
        assertThat(shared.earliestVersion()).isEqualTo(2);
    }

    @Test
    void timesBecomeTheSameVersionsAsInTheLog() {
        Path orders = Corpus.unpack("orders", folder);
        DeltaTable shared = client.share(orders);
        DeltaTable direct = client.direct(orders);
        for (long seconds = -30; seconds < 60 * (direct.latestVersion() + 1); seconds += 30) {
            Instant time = Instant.parse("2024-01-01T00:00:00Z").plusSeconds(seconds);
            assertThat(shared.firstVersionAtOrAfter(time)).as("%s", time).isEqualTo(direct.firstVersionAtOrAfter(time));
            assertThat(shared.lastVersionAtOrBefore(time)).as("%s", time).isEqualTo(direct.lastVersionAtOrBefore(time));
        }
    }

    @Test
    void withoutHistoryTheLatestRowsAreReadAndTheMessageSaysWhatElseIsPossible() {
        RandomTable table = tableWith(3);
        DeltaTable shared = client.share(table.root());
        client.server.serveTables(TestServer.table("t", table.root(), "historyShared: false"));
        StreamPosition start = StreamPosition.find(shared, KEYED, Start.SNAPSHOT);
        int rows = table.rows().size();

        table.append(2);
        fake.expireUrls();
        assertThat(ShareClient.events(shared, KEYED, start, 3)).hasSize(rows);
        StreamPosition end = StreamPosition.after(start.anchor());
        assertFails(ErrorCode.HISTORY_LOST, () -> ShareClient.events(shared, KEYED, end, 4))
                .contains("gives no history", "recover: snapshot", "ask the provider");

        client.server.serveTables(TestServer.table(table.root()));
        assertThat(ShareClient.events(shared, KEYED, end, 4)).hasSize(2);
    }

    @Test
    void aListThatIsTooLargeForMemoryIsKeptOnDisk() {
        TestLog log = TestLog.create(folder.resolve("t"));
        log.append(20_000);
        client.share(log.root());
        Snapshot snapshot = client.open(log.root(), client.realEndpoint(), ShareClient.EAGER)
                .snapshot(1);
        assertThat(snapshot.files().map(AddFile::path).toList())
                .hasSize(20_000)
                .doesNotHaveDuplicates()
                .contains("snapshot/1/" + DigestUtils.sha256Hex("part-1-19999.parquet"));
    }

    private RandomTable tableWith(int appends) {
        RandomTable table = new RandomTable(folder.resolve("t"), 1);
        IntStream.range(0, appends).forEach(version -> table.append(5));
        return table;
    }

    private Stream<Request> requests(Predicate<Request> wanted) {
        return fake.requests().stream().filter(wanted);
    }

    private static long numberIn(Request request, String name) {
        return Long.parseLong((request.target() + request.body()).replaceFirst(".*" + name + "\\D+(\\d+).*", "$1"));
    }

    private static void awaitVersion(RowStream stream, long version) {
        await().atMost(Duration.ofMinutes(1)).pollInSameThread().until(() -> {
            try (EventBatch batch = stream.poll(Duration.ofMillis(100))) {
                return batch != null && batch.end().completeVersion() == version;
            }
        });
    }
}
