package io.deltafeed.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.TableName;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.Memory;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Reservation;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/** Reads back the values that were written to seeded files. {@code -Ddeltafeed.seeds=N} runs more of them. */
class RandomFilesTest {
    private static final String NAME = "rows.parquet";
    private static final int MAX_WHOLE_FILE_BYTES = 2 << 20;

    @TempDir
    Path folder;

    @AutoClose
    final Stores stores = new Stores(StorageSettings.defaults());

    private final MemoryBudget budget = new MemoryBudget(64 << 20);

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("deltafeed.seeds", 40));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aFileOfAnyLayoutGivesWhatWasWritten(long seed) throws IOException {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        RandomRows written = RandomRows.draw(random, random.nextInt(1, 400));
        FileParts parts = RandomLayout.of(written.schema(), written.rows(), random);

        assertReadsBackAtAnySize(written, parts, random);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aFileOfParquetJavaGivesWhatWasWritten(long seed) throws IOException {
        Random random = new Random(new SplittableRandom(~seed).nextLong());
        RandomRows written = RandomRows.draw(random, random.nextInt(1, 400));

        assertReadsBackAtAnySize(written, FileParts.of(writeWithParquetJava(written, random)), random);
    }

    @Test
    void aFileWithMegabytesOfPagesGivesWhatWasWritten() throws IOException {
        Random random = new Random(3);
        RandomRows few = RandomRows.draw(random, 500);
        int copies = 2
                * MAX_WHOLE_FILE_BYTES
                / RandomLayout.of(few.schema(), few.rows(), random).join().length;
        RandomRows written = new RandomRows(
                few.schema(), few.deltaSchema(), repeated(few.rows(), copies), repeated(few.shown(), copies));
        byte[] file = RandomLayout.of(written.schema(), written.rows(), random).join();
        Files.write(folder.resolve(NAME), file);

        assertThat(file.length).isGreaterThan(MAX_WHOLE_FILE_BYTES);
        assertThat(callsForEntries(written, 0, row -> row % 3 == 0, random)).isGreaterThan(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void onlyAFileAboveTwoMebibytesCostsMoreThanOneCall(int bytesAbove) throws IOException {
        Random random = new Random(1);
        RandomRows written = RandomRows.draw(random, 50);
        FileParts parts = RandomLayout.of(written.schema(), written.rows(), random);
        int padding = MAX_WHOLE_FILE_BYTES + bytesAbove - parts.join().length;
        Files.write(folder.resolve(NAME), parts.join(0, padding, struct -> {}));

        assertThat(callsForEntries(written, 0, row -> true, random) > 1).isEqualTo(bytesAbove > 0);
    }

    private void assertReadsBackAtAnySize(RandomRows written, FileParts parts, Random random) throws IOException {
        Path file = folder.resolve(NAME);
        int rows = written.rows().size();
        Files.write(file, parts.join());
        assertThat(callsForEntries(written, 0, row -> true, random)).isEqualTo(1);
        assertThat(callsForEntries(written, random.nextInt(rows), someRows(rows, random), random))
                .isEqualTo(1);

        // The download of the file's end then holds none, some or all of the pages.
        int paddingAfter = random.nextInt(3) == 0 ? random.nextInt(64 << 10) : 64 << 10;
        Files.write(file, parts.join(MAX_WHOLE_FILE_BYTES, paddingAfter, struct -> {}));
        assertThat(callsForEntries(written, 0, row -> true, random))
                .isGreaterThanOrEqualTo(paddingAfter == 64 << 10 ? 2 : 1);
        for (int i = 0; i < 3; i++) {
            callsForEntries(written, random.nextInt(rows), someRows(rows, random), random);
        }
        assertRecords(written, someRows(rows, random));
        OneFileTable.create(file, written.deltaSchema());
        assertEvents(written, 0);
        assertEvents(written, random.nextInt(rows));
    }

    /** Compares each leaf's levels and values with those written, and returns how many calls to storage that took. */
    private long callsForEntries(RandomRows written, int firstRow, LongPredicate wanted, Random random)
            throws IOException {
        long callsBefore = calls();
        List<Long> rowsRead = new ArrayList<>();
        try (Reservation memory = budget.newAccount().newReservation()) {
            ParquetFile file = open(memory);
            long footerBytes = memory.bytes();
            List<Node> leaves = new ArrayList<>(Entry.leavesOf(Node.root(file.schema())));
            leaves.add(leaves.get(random.nextInt(leaves.size())));
            Projection projection = new Projection();
            leaves.forEach(projection::add);
            BatchReader reader = new BatchReader(file, projection, 1 << random.nextInt(17), memory);
            reader.skipTo(firstRow);
            while (!reader.isFinished()) {
                Tally batchMemory = new Tally(memory);
                LeafBatch batch = reader.read(wanted, 1 << random.nextInt(10), 1 << random.nextInt(8, 20), batchMemory);
                if (batch == null) {
                    download(file, reader, memory);
                } else {
                    assertBatch(written, leaves, batch);
                    Arrays.stream(batch.rowIndexes()).forEach(rowsRead::add);
                }
                batchMemory.releaseAll();
                assertThat(memory.bytes()).isGreaterThanOrEqualTo(footerBytes);
            }
            if (wanted.test(written.rows().size() - 1)) {
                assertThat(memory.bytes()).as("reserved after the last row").isEqualTo(footerBytes);
            }
        }
        assertThat(rowsRead)
                .isEqualTo(LongStream.range(firstRow, written.rows().size())
                        .filter(wanted)
                        .boxed()
                        .toList());
        return calls() - callsBefore;
    }

    private static void download(ParquetFile file, BatchReader reader, Memory memory) throws IOException {
        Map<ByteRange, byte[]> fetched = new HashMap<>();
        for (Download download : reader.downloads()) {
            fetched.putAll(download.fetch(file.files(), file.location(), memory));
        }
        reader.supply(fetched);
    }

    private static void assertBatch(RandomRows written, List<Node> leaves, LeafBatch batch) {
        for (int i = 0; i < leaves.size(); i++) {
            Node leaf = leaves.get(i);
            Entries read = batch.leaves().get(i);
            assertThat(IntStream.range(0, read.size())
                            .mapToObj(entry -> new Entry(
                                    read.repetition(entry),
                                    read.definition(entry),
                                    read.hasValue(entry) ? value(leaf, read.values(), entry) : null))
                            .toList())
                    .as(leaf.name())
                    .isEqualTo(Arrays.stream(batch.rowIndexes())
                            .mapToObj(row -> Entry.of(written.rows().get((int) row), leaf))
                            .flatMap(List::stream)
                            .toList());
        }
    }

    private static Object value(Node leaf, Values values, int index) {
        return switch (leaf.physical()) {
            case BOOLEAN -> values.numbers[index] != 0;
            case INT32 -> Math.toIntExact(values.numbers[index]);
            case INT64 -> values.numbers[index];
            case FLOAT -> Float.intBitsToFloat((int) values.numbers[index]);
            case DOUBLE -> Double.longBitsToDouble(values.numbers[index]);
            case INT96, BINARY, FIXED_LEN_BYTE_ARRAY ->
                Binary.fromConstantByteArray(values.arrays[index], values.starts[index], values.lengths[index]);
        };
    }

    private void assertRecords(RandomRows written, LongPredicate wanted) throws IOException {
        try (Reservation memory = budget.newAccount().newReservation()) {
            ParquetFile file = open(memory);
            GroupRecordConverter records = new GroupRecordConverter(file.schema());
            RecordReader reader = new RecordReader(file, file.schema(), records.getRootConverter(), memory);
            for (int row = 0; row < written.rows().size(); row++) {
                if (wanted.test(row)) {
                    reader.read(row);
                    for (Node leaf : Entry.leavesOf(Node.root(file.schema()))) {
                        assertThat(Entry.of(records.getCurrentRecord(), leaf))
                                .isEqualTo(Entry.of(written.rows().get(row), leaf));
                    }
                }
            }
        }
    }

    private void assertEvents(RandomRows written, int firstRow) {
        try (DeltaTables tables =
                new DeltaTables(new HeapPlan(new MemoryBudget(8 << 20), 1 << 20, 0), Machine.real())) {
            assertThat(Events.of(tables.open(files()), 0, firstRow)
                            .map(event ->
                                    JsonMapper.shared().readTree(event.value()).get("after"))
                            .toList())
                    .isEqualTo(written.shown().subList(firstRow, written.shown().size()));
        }
    }

    private byte[] writeWithParquetJava(RandomRows written, Random random) throws IOException {
        Path file = folder.resolve("original.parquet");
        List<CompressionCodecName> codecs =
                List.of(CompressionCodecName.UNCOMPRESSED, CompressionCodecName.SNAPPY, CompressionCodecName.ZSTD);
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withConf(new PlainParquetConfiguration())
                .withType(written.schema())
                .withWriterVersion(random.nextBoolean() ? WriterVersion.PARQUET_1_0 : WriterVersion.PARQUET_2_0)
                .withCompressionCodec(codecs.get(random.nextInt(codecs.size())))
                .withDictionaryEncoding(random.nextBoolean())
                .withByteStreamSplitEncoding(random.nextBoolean())
                .withDictionaryPageSize(64 << random.nextInt(6))
                .withPageSize(64 << random.nextInt(6))
                .withMinRowCountForPageSizeCheck(1)
                .withRowGroupRowCountLimit(random.nextInt(50, 400))
                .build()) {
            for (Group row : written.rows()) {
                writer.write(row);
            }
        }
        return Files.readAllBytes(file);
    }

    /** Runs of wanted rows and of others, from single rows to many pages long. */
    private static LongPredicate someRows(int rows, Random random) {
        BitSet wanted = new BitSet();
        int longestRun = 1 << random.nextInt(7);
        int longestGap = 1 << random.nextInt(8);
        for (int row = random.nextInt(longestGap); row < rows; row += 1 + random.nextInt(longestGap)) {
            int end = row + 1 + random.nextInt(longestRun);
            wanted.set(row, end);
            row = end;
        }
        return row -> wanted.get((int) row);
    }

    private static <T> List<T> repeated(List<T> values, int copies) {
        return Collections.nCopies(copies, values).stream()
                .flatMap(List::stream)
                .toList();
    }

    private ParquetFile open(Memory memory) throws IOException {
        return ParquetFile.open(files(), files().resolve(NAME), Files.size(folder.resolve(NAME)), memory);
    }

    private TableFiles files() {
        return stores.table(new TableName("s", "d", "t"), folder.toString(), List.of());
    }

    private long calls() {
        return Arrays.stream(StorageCall.values()).mapToLong(stores::calls).sum();
    }
}
