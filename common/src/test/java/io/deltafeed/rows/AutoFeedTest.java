package io.deltafeed.rows;

import static io.deltafeed.rows.HandmadeTable.field;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.core.Feed;
import io.deltafeed.core.TableName;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.log.Start;
import io.deltafeed.log.StartPoint;
import io.deltafeed.log.VersionFinder;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.Mirror;
import io.deltafeed.testkit.RandomRow;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.parquet.example.data.Group;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code feed: auto} and {@code unchanged}, which together decide what a version's events are. */
class AutoFeedTest {
    private static final DeltaTables TABLES = new DeltaTables();
    private static final RowOptions AUTO =
            RowOptions.of(new TableName("s", "d", "t")).withFeed(Feed.AUTO);
    private static final RowOptions KEYED = AUTO.withKeys(List.of("id"));

    @TempDir
    Path folder;

    static LongStream seeds() {
        return LongStream.rangeClosed(1, 8);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aMirrorEqualsTheSnapshotWhileTheFeedIsToggledAndTheSettingsChangeAtAnyEvent(long seed) {
        Random random = new Random(seed);
        RandomTable table = history(seed);
        DeltaTable log = open(table.root());
        String[] columns = {"id", "region", "written", "note"};
        RowOptions base = (seed % 2 == 0 ? KEYED : AUTO).withColumns(List.of(columns));
        Mirror mirror = new Mirror();
        StreamPosition position = StreamPosition.before(log, 0);

        for (long version = 0; version <= table.latestVersion(); version++) {
            while (position.completeVersion() < version) {
                boolean isOn = log.stateAt(version).metadata().recordsChanges();
                RowOptions options = base.withFeed(isOn && random.nextBoolean() ? Feed.CHANGES : Feed.AUTO)
                        .withUnchanged(List.of(UnchangedRows.values()).get(random.nextInt(3)));
                position = apply(mirror, log, options, position, version, 1 + random.nextInt(12));
            }
            List<Map<String, String>> snapshot =
                    Reading.of(table.root()).withColumns(columns).snapshotRows(version).stream()
                            .map(Mirror::rowOf)
                            .toList();
            assertThat(mirror).as("version " + version).matches(copy -> copy.equalsTable(snapshot));
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void skipGivesExactlyTheTrueChangesUnderEachFeed(long seed) {
        RandomTable table = history(seed);
        RowOptions options = KEYED.withUnchanged(UnchangedRows.SKIP).withFeed(seed % 4 == 0 ? Feed.FILES : Feed.AUTO);

        assertThat(Streamed.values(new Streamed(open(table.root()), options).events()))
                .map(event -> new RandomTable.Change(
                        event.at("/source/version").asLong(),
                        event.findValue("id").asLong(),
                        RandomRow.parse(event.get("before").toString()),
                        RandomRow.parse(event.get("after").toString())))
                .containsExactlyInAnyOrderElementsOf(LongStream.rangeClosed(0, table.latestVersion())
                        .mapToObj(table::changesAt)
                        .flatMap(List::stream)
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({
        "changes, auto, true",
        "changes, send, true",
        "changes, skip, false",
        "auto, auto, true",
        "files, auto, false",
        "files, send, true",
        "files, skip, false"
    })
    void anOverwriteGivesEveryRowOrThoseThatDiffer(String feed, String unchanged, boolean givesEveryRow) {
        RandomTable table = new RandomTable(folder, 1);
        table.append(40);
        long version = table.rewriteAll();
        int differing = table.changesAt(version).size();

        assertThat(differing).isBetween(1, 20);
        assertThat(Streamed.values(Streamed.of(
                                folder,
                                "publish: {feed: %s, rows: {keys: [id], unchanged: %s}}".formatted(feed, unchanged))
                        .events(version, version)))
                .hasSize(givesEveryRow ? 40 : differing)
                .allMatch(event -> event.get("op").asString().equals("u"));
    }

    @Test
    void aRepeatedKeyThatHasHadItsDeletesGetsItsCreatesThoughTheSettingHasBecomeSkip() {
        HandmadeTable table = new HandmadeTable(folder);
        table.create(field("id", "long"));
        List<Consumer<Group>> twice = Collections.nCopies(2, row -> row.append("id", 7L));
        String first = table.file("optional int64 id;", twice);
        table.log.commit(first);
        long version = table.log.commit(HandmadeTable.removal(first), table.file("optional int64 id;", twice));
        DeltaTable log = open(folder);
        Mirror mirror = new Mirror();

        StreamPosition afterDeletes = apply(mirror, log, KEYED, StreamPosition.before(log, 1), version, 4);
        assertThat(mirror).matches(copy -> copy.equalsTable(List.of()));
        apply(mirror, log, KEYED.withUnchanged(UnchangedRows.SKIP), afterDeletes, version, 10);

        assertThat(mirror).matches(copy -> copy.equalsTable(List.of(Map.of("id", "7"))));
    }

    @Test
    void skipSendsEveryRowOfAnOverwriteThatDropsAColumn() {
        HandmadeTable table = new HandmadeTable(folder);
        table.create(field("id", "long"), field("v", "long"));
        String first = table.file(
                "optional int64 id; optional int64 v;",
                List.of(row -> row.append("id", 7L).append("v", 1L)));
        table.log.commit(first);
        long version = table.log.commit(
                table.metadata(field("id", "long")),
                HandmadeTable.removal(first),
                table.file("optional int64 id;", List.of(row -> row.append("id", 7L))));
        DeltaTable log = open(folder);
        Mirror mirror = new Mirror();

        apply(mirror, log, KEYED.withUnchanged(UnchangedRows.SKIP), StreamPosition.before(log, 0), version, 10);

        assertThat(mirror).matches(copy -> copy.equalsTable(List.of(Map.of("id", "7"))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cdf-toggled", "no-cdf"})
    void eachOfSparksVersionsComesFromTheFeedThatItHas(String name) {
        Reading reading = Reading.of(Corpus.unpack(name, folder));
        Mirror mirror = new Mirror();
        DeltaTable log = reading.table();

        for (long version = 0; version <= log.latestVersion(); version++) {
            Feed own = log.stateAt(version).metadata().recordsChanges() ? Feed.CHANGES : Feed.FILES;
            assertThat(reading.withFeed(Feed.AUTO).values(version))
                    .isEqualTo(reading.withFeed(own).values(version));
            assertThat(log.commit(version).files(Feed.AUTO).toList())
                    .isEqualTo(log.commit(version).files(own).toList());
        }
        StartPoint earliest = new VersionFinder(log, 0).find(Start.EARLIEST, Feed.AUTO);
        apply(mirror, log, KEYED, StreamPosition.at(log, earliest), log.latestVersion(), 1000);

        assertThat(earliest).isEqualTo(new StartPoint(0, false, false, log.latestVersion()));
        assertThat(mirror)
                .matches(copy -> copy.equalsTable(Corpus.answers(name)
                        .get("snapshot")
                        .valueStream()
                        .map(Mirror::rowOf)
                        .toList()));
    }

    @Test
    void rowsWithIdsComeFromTheFilesAlsoWhileTheFeedIsOn() {
        Path table = Corpus.unpack("row-tracking", folder);
        Function<String, List<JsonNode>> events = feed ->
                Streamed.values(Streamed.of(table, "keys: [_row_id], publish: {feed: %s, rows: {}}".formatted(feed))
                                .events())
                        .stream()
                        .<JsonNode>map(event -> ((ObjectNode) event).without("ts_ms"))
                        .toList();

        assertThat(events.apply("auto"))
                .anyMatch(event -> event.get("op").asString().equals("u"))
                .isEqualTo(events.apply("files"));
    }

    @Test
    void insideAVersionACursorGoesOnOnlyUnderAFeedThatReadsTheSameFiles() {
        StreamPosition inside = new StreamPosition(new Anchor(3, "id", "digest"), new RowPosition(false, 1, 2), null);
        RowOptions withIds = AUTO.withColumns(List.of("id", "_row_id"));

        assertThat(RowCursor.at(inside, AUTO.withFeed(Feed.CHANGES)).positionUnder(AUTO))
                .isEqualTo(inside);
        assertThat(RowCursor.at(inside, withIds.withFeed(Feed.FILES)).positionUnder(withIds))
                .isEqualTo(inside);
        assertThatThrownBy(() -> RowCursor.at(inside, AUTO.withFeed(Feed.FILES)).positionUnder(AUTO))
                .hasMessageContaining("feed cannot change");
        assertThatThrownBy(() ->
                        RowCursor.at(inside, withIds.withFeed(Feed.CHANGES)).positionUnder(withIds))
                .hasMessageContaining("feed cannot change");
    }

    private RandomTable history(long seed) {
        Random random = new Random(-seed * 7919);
        RandomTable table = new RandomTable(folder, seed);
        table.append(15);
        for (int commit = 0; commit < 16; commit++) {
            if (commit == 2 || random.nextInt(4) == 0) {
                table.toggleFeed();
            }
            if (random.nextInt(4) == 0) {
                table.rewriteAll();
            } else {
                table.change(8);
            }
        }
        return table;
    }

    private static DeltaTable open(Path root) {
        return TABLES.open(LocalTables.at(root));
    }

    /** Applies at most that many events, and gives the position after them, as a sink would have stored it. */
    private static StreamPosition apply(
            Mirror mirror, DeltaTable log, RowOptions options, StreamPosition from, long lastVersion, int maxEvents) {
        try (EventCursor events = new EventCursor(RowStream.open(log, options, from, lastVersion), from)) {
            int taken = 0;
            while (taken < maxEvents && !events.isFinished()) {
                if (events.await(Duration.ofMinutes(1))) {
                    RowEvent event = events.take();
                    String key = event.key() == null ? null : new String(event.key(), UTF_8);
                    mirror.apply(key, new String(event.value(), UTF_8));
                    taken++;
                }
            }
            return RowCursor.parse(RowCursor.at(events.position(), options).text())
                    .position();
        }
    }
}
