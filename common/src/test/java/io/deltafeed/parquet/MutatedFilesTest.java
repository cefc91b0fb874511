package io.deltafeed.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.deltafeed.actions.FileAction;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.kernel.LogReader;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Reservation;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.TestCheckpoint;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;

/**
 * A damaged file gives valid events or a named failure, in bounded time and memory. Each seed damages four files in
 * every way. {@code -Ddeltafeed.seeds=N} runs more seeds, and {@code -Ddeltafeed.firstSeed=N} runs other ones.
 */
class MutatedFilesTest {
    private static final int MUTANTS_PER_DAMAGE = 4;
    private static final long BUDGET_BYTES = 8 << 20;
    /** Garbage counts too, and a stream starts again when it is refused memory. */
    private static final long MAX_ALLOCATED_BYTES = 6 * BUDGET_BYTES;

    private static final Duration HANG = Duration.ofSeconds(30);
    private static final List<String> DATA_TABLES =
            List.of("all-types", "variant", "rs-orders", "column-mapping", "schema-evolution");
    private static final List<String> CHECKPOINT_TABLES =
            List.of("cleaned-log", "rs-orders", "column-mapping", "v2-checkpoint");
    private static final String STATISTICS = """
            optional binary stats (STRING);
            optional group stats_parsed {
              optional int64 numRecords;
              optional group minValues { optional int64 id (TIMESTAMP(MICROS,true)); optional binary day (STRING); }
            }""";
    private static final Map<String, Integer> OUTCOMES = new TreeMap<>();

    @TempDir
    Path folder;

    private final MeteredMachine machine = new MeteredMachine();
    private final MemoryBudget budget = new MemoryBudget(BUDGET_BYTES);

    @AutoClose
    final DeltaTables tables = new DeltaTables(new HeapPlan(budget, 1 << 20, 0), machine);

    /**
     * One way to read a file.
     *
     * @param work passes on each event that it reads
     * @param names what a failure's message must hold
     */
    private record Reading(String label, Consumer<Consumer<byte[]>> work, Set<ErrorCode> codes, String names) {}

    static LongStream seeds() {
        long first = Long.getLong("deltafeed.firstSeed", 0);
        return LongStream.range(first, first + Long.getLong("deltafeed.seeds", 5));
    }

    @AfterAll
    static void printOutcomes() {
        System.out.println("Readings of mutated files: " + OUTCOMES);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aRandomDataFile(long seed) throws IOException {
        Random random = randomOf(seed);
        RandomRows rows = RandomRows.draw(random, random.nextInt(10, 80));
        Path file = folder.resolve("rows.parquet");
        Files.write(file, RandomLayout.of(rows.schema(), rows.rows(), random).join());
        OneFileTable.create(file, rows.deltaSchema());

        assertSurvivesDamage(file, readingsOfRows(tables.open(LocalTables.at(folder)), 0, file), random);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aDataFileOfSparkOrDeltaRs(long seed) throws IOException {
        Random random = randomOf(seed);
        Path root = Corpus.unpack(DATA_TABLES.get((int) (seed % DATA_TABLES.size())), folder);
        DeltaTable table = tables.open(LocalTables.at(root));
        Map<Long, List<FileAction>> changed = new TreeMap<>();
        for (long version = 0; version <= table.latestVersion(); version++) {
            changed.put(
                    version,
                    List.copyOf(table.commit(version).files(Feed.CHANGES).toList()));
        }
        changed.values().removeIf(List::isEmpty);
        long version = Damage.pick(List.copyOf(changed.keySet()), random);
        Path file = root.resolve(changed.get(version).get(0).path());
        if (random.nextBoolean()) {
            layOutAgain(file, random);
        }

        assertSurvivesDamage(file, readingsOfRows(table, version, file), random);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aLogCheckpointOfManyFiles(long seed) throws IOException {
        Random random = randomOf(seed);
        TestLog log = new TestLog(folder);
        List<String> actions =
                new ArrayList<>(List.of(TestLog.protocol(), TestLog.metadata("id", TestLog.FEED_ON, "day")));
        log.commit(actions.stream());
        for (int i = 0; i < 60; i++) {
            Map<String, Object> add = new HashMap<>(Map.of("path", i + ".parquet", "size", i, "modificationTime", i));
            add.put("dataChange", false);
            add.put("partitionValues", Map.of("day", RandomColumns.MARK + i % 3));
            Object minValues = Map.of("id", Long.parseLong(RandomColumns.MARK + i), "day", RandomColumns.MARK);
            if (random.nextBoolean()) {
                add.put("stats", JsonMapper.shared().writeValueAsString(Map.of("minValues", minValues)));
            } else {
                add.put("stats_parsed", Map.of("numRecords", i, "minValues", minValues));
            }
            actions.add(TestLog.action("add", add));
        }
        Path file = TestCheckpoint.write(TestCheckpoint.file(log, 0, "parquet"), STATISTICS, actions);
        if (random.nextInt(4) > 0) {
            layOutAgain(file, random);
        }

        assertSurvivesDamage(file, readingsOfCheckpoint(LocalTables.at(folder), 0), random);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aLogCheckpointOfSparkOrDeltaRs(long seed) throws IOException {
        Random random = randomOf(seed);
        Path root = Corpus.unpack(CHECKPOINT_TABLES.get((int) (seed % CHECKPOINT_TABLES.size())), folder);
        List<Path> stored;
        try (Stream<Path> paths = Files.walk(root.resolve("_delta_log"))) {
            stored = paths.filter(path -> path.getFileName().toString().matches("\\d{20}\\.checkpoint.*parquet"))
                    .sorted()
                    .toList();
        }
        Path file = Damage.pick(stored, random);
        if (random.nextBoolean()) {
            layOutAgain(file, random);
        }

        long version = Long.parseLong(file.getFileName().toString().substring(0, 20));
        assertSurvivesDamage(file, readingsOfCheckpoint(LocalTables.at(root), version), random);
    }

    @Test
    void theMeterSeesWhatAStepAllocates() throws InterruptedException {
        List<byte[]> kept = new ArrayList<>();
        Machine.Work allocating = () -> {
            kept.add(new byte[(int) MAX_ALLOCATED_BYTES]);
            return null;
        };

        assertThat(machine.bytesAllocatedBy(() -> machine.start(allocating))).isGreaterThan(MAX_ALLOCATED_BYTES);
        assertThat(kept).hasSize(1);
    }

    private static List<Reading> readingsOfRows(DeltaTable table, long version, Path file) throws IOException {
        long rows = FileParts.of(Files.readAllBytes(file)).footer().getNum_rows();
        return LongStream.of(0, (rows + 1) / 2)
                .mapToObj(row -> new Reading(
                        "rows",
                        events -> Events.of(table, version, row).forEach(event -> events.accept(event.value())),
                        Set.of(ErrorCode.FILE_CORRUPT, ErrorCode.RECORD_TOO_LARGE),
                        file.getFileName().toString()))
                .toList();
    }

    /** A table falls back on earlier log files, which hides the checkpoint's own failure, so that is read alone too. */
    private List<Reading> readingsOfCheckpoint(TableFiles files, long version) {
        String prefix = String.format(Locale.ROOT, "%020d.checkpoint.", version);
        // A damaged name of a sidecar or a data file may lead anywhere.
        Set<ErrorCode> codes = Set.of(ErrorCode.LOG_CORRUPT, ErrorCode.FILE_MISSING, ErrorCode.PATH_OUTSIDE_TABLE);
        Reading alone = new Reading(
                "checkpoint",
                events -> {
                    List<StoredFile> parts = files.list(files.root().child("_delta_log"), prefix, "")
                            .toList();
                    new LogReader(files).checkpointState(version, parts).forEach(action -> {});
                    new LogReader(files).checkpointFiles(version, parts).forEach(action -> {});
                },
                codes,
                "log checkpoint of version " + version);
        Reading inTable = new Reading(
                "snapshot",
                events -> {
                    try (DeltaTables uncached = new DeltaTables(new HeapPlan(budget, 1 << 20, 0), machine)) {
                        DeltaTable opened = uncached.open(files);
                        opened.stateAt(version);
                        opened.snapshot(version).verify();
                    }
                },
                Stream.concat(codes.stream(), Stream.of(ErrorCode.UNKNOWN_READER_FEATURE))
                        .collect(Collectors.toSet()),
                "");
        return List.of(alone, inTable);
    }

    private void assertSurvivesDamage(Path file, List<Reading> readings, Random random) throws IOException {
        byte[] valid = Files.readAllBytes(file);
        // This shows that the file is readable, and loads the classes, which would count as allocation.
        readings.forEach(reading -> reading.work().accept(event -> {}));
        assertTimeoutPreemptively(HANG, () -> machine.bytesAllocatedBy(() -> {}));
        for (Damage damage : Damage.values()) {
            for (int i = 0; i < MUTANTS_PER_DAMAGE; i++) {
                Files.write(file, damage.applyTo(valid, random));
                String mutant = damage + " " + i;
                for (Reading reading : readings) {
                    assertTimeoutPreemptively(HANG, () -> assertEndsWell(reading, mutant), mutant);
                }
            }
        }
    }

    private void assertEndsWell(Reading reading, String mutant) throws InterruptedException, IOException {
        List<byte[]> events = new ArrayList<>();
        List<DeltafeedException> failures = new ArrayList<>();
        long allocatedBytes = machine.bytesAllocatedBy(() -> {
            try {
                reading.work().accept(events::add);
            } catch (DeltafeedException e) {
                failures.add(e);
            }
        });
        OUTCOMES.merge(
                reading.label() + " "
                        + (failures.isEmpty() ? "read" : failures.get(0).code()),
                1,
                Integer::sum);

        for (byte[] event : events) {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(event)).toString();
            assertThat(JsonMapper.shared().readTree(text).has("op")).as(mutant).isTrue();
        }
        for (DeltafeedException failure : failures) {
            assertThat(failure.code())
                    .as("%s: %s", mutant, failure.getMessage())
                    .isIn(reading.codes());
            assertThat(failure).as(mutant).hasMessageContaining(reading.names());
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                assertThat(cause.toString()).as(mutant).doesNotContain(RandomColumns.MARK);
            }
        }
        assertThat(allocatedBytes)
                .as("bytes allocated for %s, %s", mutant, failures)
                .isLessThan(MAX_ALLOCATED_BYTES);
        assertThat(budget.usedBytes()).as("bytes still reserved for %s", mutant).isZero();
    }

    /** Gives the same rows other encodings and codecs than their writer chose. */
    private void layOutAgain(Path file, Random random) throws IOException {
        TableFiles files = LocalTables.at(file.getParent());
        try (Reservation memory = HeapPlan.forReading().work().newAccount().newReservation()) {
            ParquetFile stored = ParquetFile.open(
                    files, files.root().child(file.getFileName().toString()), Files.size(file), memory);
            GroupRecordConverter records = new GroupRecordConverter(stored.schema());
            RecordReader reader = new RecordReader(stored, stored.schema(), records.getRootConverter(), memory);
            List<Group> rows = new ArrayList<>();
            for (long row = 0; row < stored.rowCount(); row++) {
                reader.read(row);
                rows.add(records.getCurrentRecord());
            }
            Files.write(file, RandomLayout.of(stored.schema(), rows, random).join());
        }
    }

    /** The first numbers of neighbouring seeds would be alike. */
    private static Random randomOf(long seed) {
        return new Random(new SplittableRandom(seed).nextLong());
    }
}
