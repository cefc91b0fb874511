package io.deltafeed.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.core.TableName;
import io.deltafeed.log.Anchor;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.testkit.RandomTable;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowStreamTest {
    private static final RowOptions KEYED =
            RowOptions.of(new TableName("s", "d", "t")).withKeys(List.of("id"));
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(longs = {0, 1, 2})
    void aStreamGoesOnFromEveryPositionThatItGaveUnderAnyBudget(long seed) {
        RandomTable written = new RandomTable(folder, seed);
        IntStream.range(0, 10).forEach(i -> written.change(40));
        DeltaTable ample = open(LocalTables.at(folder), new MemoryBudget(64 << 20));
        DeltaTable tiny = open(LocalTables.at(folder), new MemoryBudget(128 << 10));
        StreamPosition start = seed == 0 ? StreamPosition.before(ample, 0) : StreamPosition.snapshotOf(ample, 3);
        List<StreamPosition> all = positions(ample, start, 10);

        assertThat(all.get(all.size() - 1).completeVersion()).isEqualTo(10);
        for (int done = 0; done < all.size(); done += 1 + all.size() / 8) {
            assertThat(positions(tiny, all.get(done), 10)).isEqualTo(all.subList(done + 1, all.size()));
        }
        await().until(() -> tiny.budget().usedBytes() + ample.budget().usedBytes() == 0);
    }

    @Test
    void filesOfLaterVersionsAreFetchedWhileTheFirstIsAwaitedAndEachCostsOneCall() {
        HandmadeTable table = numbers();
        IntStream.range(0, 20).forEach(i -> table.log.commit(rows(table, i, 1)));
        CountDownLatch overlapping = new CountDownLatch(10);
        List<String> fetched = new CopyOnWriteArrayList<>();
        DeltaTable deltaLog = open(
                beforeEachDataFile(name -> {
                    fetched.add(name);
                    overlapping.countDown();
                    await().until(() -> overlapping.getCount() == 0);
                }),
                new MemoryBudget(64 << 20));

        assertThat(RowStream.open(deltaLog, KEYED, StreamPosition.before(deltaLog, 0), 20)
                        .events()
                        .toList())
                .extracting(event -> Reading.json(event.key()).get("id").asInt())
                .isEqualTo(IntStream.range(0, 20).boxed().toList());
        assertThat(fetched).hasSize(20).doesNotHaveDuplicates();
    }

    @Test
    void aFailureComesAfterTheEventsBeforeIt() throws IOException {
        HandmadeTable table = numbers();
        IntStream.range(0, 3).forEach(i -> table.log.commit(rows(table, 10L * i, 10)));
        Files.delete(folder.resolve("1.parquet"));
        DeltaTable deltaLog = open(LocalTables.at(folder), new MemoryBudget(1 << 20));
        List<RowEvent> events = new ArrayList<>();

        assertStops(
                () -> RowStream.open(deltaLog, KEYED, StreamPosition.before(deltaLog, 0), 3)
                        .events()
                        .forEach(events::add),
                ErrorCode.FILE_MISSING,
                "1.parquet");
        assertThat(events).hasSize(10);
    }

    @Test
    void anotherTableInItsPlaceIsRefused() {
        RandomTable first = new RandomTable(folder.resolve("first"), 1);
        new RandomTable(folder.resolve("second"), 2).append(5);
        DeltaTable earlier = open(LocalTables.at(first.root()), new MemoryBudget(1 << 20));
        DeltaTable later = open(LocalTables.at(folder.resolve("second")), new MemoryBudget(1 << 20));
        StreamPosition reached =
                positions(earlier, StreamPosition.before(earlier, 0), 0).get(0);

        assertStops(() -> positions(later, reached, 1), ErrorCode.TABLE_REPLACED, "version 0 is not the commit");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 5, 9})
    void aShorterTableInItsPlaceIsRefusedWhateverTheRange(long lastVersion) {
        RandomTable first = new RandomTable(folder.resolve("first"), 1);
        IntStream.range(0, 5).forEach(i -> first.append(1));
        new RandomTable(folder.resolve("second"), 2).append(5);
        DeltaTable earlier = open(LocalTables.at(first.root()), new MemoryBudget(1 << 20));
        DeltaTable later = open(LocalTables.at(folder.resolve("second")), new MemoryBudget(1 << 20));

        for (StreamPosition reached : List.of(
                StreamPosition.after(Anchor.at(earlier, 5)),
                StreamPosition.before(earlier, 5),
                StreamPosition.snapshotOf(earlier, 5))) {
            assertStops(
                    () -> positions(later, reached, lastVersion),
                    ErrorCode.TABLE_REPLACED,
                    "its log ends at version 1");
        }
        assertThat(positions(earlier, StreamPosition.after(Anchor.at(earlier, 5)), Math.min(lastVersion, 5)))
                .isEmpty();
    }

    @Test
    void aBugInAStageThatReadsAFileDoesNotBlameTheFile() {
        HandmadeTable table = numbers();
        table.log.commit(rows(table, 0, 1));
        DeltaTable deltaLog = open(
                beforeEachDataFile(name -> {
                    throw new IllegalArgumentException("a row's value");
                }),
                new MemoryBudget(1 << 20));

        assertStops(
                () -> positions(deltaLog, StreamPosition.before(deltaLog, 0), 1),
                ErrorCode.UNEXPECTED,
                "failed with java.lang.IllegalArgumentException.");
    }

    @Test
    void aBugBetweenTheStagesFailsTheStreamAndFreesItsMemory() {
        HandmadeTable table = numbers();
        table.log.commit(rows(table, 0, 1));
        DeltaTable deltaLog = open(LocalTables.at(folder), new MemoryBudget(1 << 20));
        InstantSource broken = () -> {
            throw new IllegalStateException();
        };
        RowOptions options = KEYED.withClock(broken);

        try (RowStream stream = RowStream.open(deltaLog, options, StreamPosition.before(deltaLog, 1), 1)) {
            assertStops(() -> stream.poll(PATIENCE), ErrorCode.UNEXPECTED, "IllegalStateException");
            await().until(() -> deltaLog.budget().usedBytes() == 0);
        }
    }

    @Test
    void pagesThatCanNeverFitTogetherStopTheirTableByName() {
        HandmadeTable table = new HandmadeTable(folder);
        table.create(field("id", "long"), field("a", "string"), field("b", "string"));
        table.parquet = builder ->
                builder.withCompressionCodec(CompressionCodecName.SNAPPY).withDictionaryEncoding(false);
        table.log.commit(table.file(
                "required int64 id; required binary a (STRING); required binary b (STRING);",
                Collections.nCopies(
                        100,
                        row -> row.append("id", 1L)
                                .append("a", "a".repeat(5000))
                                .append("b", "b".repeat(5000)))));
        DeltaTable deltaLog = open(LocalTables.at(folder), new MemoryBudget(1 << 20));
        StreamPosition start = StreamPosition.before(deltaLog, 0);

        assertStops(
                () -> positions(deltaLog, start, 1), ErrorCode.RECORD_TOO_LARGE, "0.parquet", "-Xmx", "rows.columns");
        RowOptions narrower = KEYED.withColumns(List.of("id", "a"));
        assertThat(RowStream.open(deltaLog, narrower, start, 1).events().toList())
                .hasSize(100);
    }

    @Test
    void aStreamWhoseSinkStallsGivesItsMemoryToOneThatWaits() {
        HandmadeTable table = numbers();
        table.parquet = builder -> builder.withPageRowCountLimit(100_000).withDictionaryEncoding(false);
        table.log.commit(rows(table, 0, 40_000));
        // The file and its one page take most of this.
        DeltaTable deltaLog = open(LocalTables.at(folder), new MemoryBudget(1 << 20));
        StreamPosition start = StreamPosition.before(deltaLog, 0);

        try (Sequence<RowEvent> stalled =
                RowStream.open(deltaLog, KEYED, start, 1).events()) {
            assertThat(stalled.next()).isNotNull();
            assertThat(deltaLog.budget().usedBytes()).isGreaterThan(600_000);
            assertThat(RowStream.open(deltaLog, KEYED, start, 1).events().toList())
                    .hasSize(40_000);
            assertThat(stalled.toList()).hasSize(39_999);
        }
    }

    @Test
    void aSpillFolderThatCannotBeWrittenToStopsOnlyASortThatNeedsIt() throws IOException {
        HandmadeTable table = numbers();
        String old = rows(table, 0, 100);
        table.log.commit(old);
        table.log.commit(HandmadeTable.removal(old), rows(table, 0, 100));
        DeltaTable deltaLog = open(LocalTables.at(folder), new MemoryBudget(64 << 20));
        Path unusable = Files.createFile(folder.resolve("a file")).resolve("spill");
        LongFunction<List<RowEvent>> withMemory = bytes -> RowStream.open(
                        deltaLog, KEYED.withSpill(new Spill(bytes, unusable)), StreamPosition.before(deltaLog, 2), 2)
                .events()
                .toList();

        assertThat(withMemory.apply(1 << 20)).hasSize(100);
        assertStops(() -> withMemory.apply(10), ErrorCode.SPILL_FAILED, unusable.toString(), "-Djava.io.tmpdir");
    }

    private static DeltaTable open(TableFiles files, MemoryBudget budget) {
        return new DeltaTables(new HeapPlan(budget, 1 << 20, 0), Machine.real()).open(files);
    }

    /** The position after each event, and after each version. */
    private static List<StreamPosition> positions(DeltaTable table, StreamPosition from, long lastVersion) {
        List<StreamPosition> positions = new ArrayList<>();
        try (RowStream stream = RowStream.open(table, KEYED, from, lastVersion)) {
            while (!stream.isFinished()) {
                try (EventBatch batch = stream.poll(PATIENCE)) {
                    if (batch != null && batch.size() == 0) {
                        positions.add(batch.end());
                    } else if (batch != null) {
                        IntStream.range(0, batch.size())
                                .mapToObj(batch::positionAfter)
                                .forEach(positions::add);
                    }
                }
            }
        }
        return positions;
    }

    private HandmadeTable numbers() {
        HandmadeTable table = new HandmadeTable(folder);
        table.create(field("id", "long"));
        return table;
    }

    private static String field(String name, String type) {
        return HandmadeTable.field(name, type);
    }

    private static String rows(HandmadeTable table, long firstId, int count) {
        return table.file(
                "required int64 id;",
                LongStream.range(firstId, firstId + count)
                        .<Consumer<Group>>mapToObj(id -> row -> row.append("id", id))
                        .toList());
    }

    private TableFiles beforeEachDataFile(Consumer<String> hook) {
        TableFiles files = LocalTables.at(folder);
        return (TableFiles) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {TableFiles.class}, (proxy, method, args) -> {
                    if (args != null
                            && args[0] instanceof Location file
                            && file.name().endsWith(".parquet")) {
                        hook.accept(file.name());
                    }
                    return method.invoke(files, args);
                });
    }

    private static void assertStops(ThrowingCallable reading, ErrorCode code, String... words) {
        assertThatThrownBy(reading)
                .hasMessageContainingAll(words)
                .isInstanceOfSatisfying(
                        DeltafeedException.class, e -> assertThat(e.code()).isEqualTo(code));
    }
}
