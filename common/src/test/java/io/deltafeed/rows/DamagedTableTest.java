package io.deltafeed.rows;

import static io.deltafeed.rows.HandmadeTable.array;
import static io.deltafeed.rows.HandmadeTable.field;
import static io.deltafeed.rows.HandmadeTable.struct;
import static io.deltafeed.rows.Reading.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.testkit.Corpus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedTableTest {
    private static final int ROWS = 1000;

    @TempDir
    Path folder;

    private HandmadeTable table;
    private Path file;

    @BeforeEach
    void writeOneFileOfManyPages() {
        table = new HandmadeTable(folder);
        table.create(field("id", "long"), field("ids", array("long")));
        table.parquet = builder -> builder.withPageRowCountLimit(100).withDictionaryEncoding(false);
        table.log.commit(table.file(
                "required int64 id; repeated int64 ids;",
                LongStream.range(0, ROWS)
                        .<Consumer<Group>>mapToObj(id ->
                                row -> row.append("id", id).append("ids", id).append("ids", -id))
                        .toList()));
        file = folder.resolve("0.parquet");
    }

    @Test
    void aVacuumedFile() throws IOException {
        Files.delete(file);
        assertStops(() -> table.reading().events(1), ErrorCode.FILE_MISSING, "0.parquet", "VACUUM");
    }

    @Test
    void aTruncatedFile() throws IOException {
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 500));
        assertStops(() -> table.reading().events(1), ErrorCode.FILE_CORRUPT, "0.parquet", "shorter");
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 0, 7, 500, 100_000, 5_000_000_000L})
    void aWrongSizeInTheLogDoesNoHarm(long size) {
        assertThat(table.readBack(table.add("0.parquet", size))).hasSize(ROWS);
    }

    @Test
    void aSchemaThatIsNestedTooDeeplyIsCalledThat() {
        String type = "long";
        for (int depth = 0; depth < 200; depth++) {
            type = struct(field("s", type));
        }
        long version = table.log.commit(table.metadata(field("s", type)));

        assertThatThrownBy(() -> table.reading().events(version))
                .hasMessageContaining("schema is nested too deeply")
                .isInstanceOfSatisfying(
                        DeltafeedException.class, e -> assertThat(e.code()).hasToString("LIMIT_EXCEEDED"));
    }

    @Test
    void aFileOfAnotherKind() throws IOException {
        Files.write(file, new byte[(int) Files.size(file)]);
        assertStops(() -> table.reading().events(1), ErrorCode.FILE_CORRUPT, "0.parquet", "does not end as");
    }

    @Test
    void aDamagedPageStopsReadingButIsNotTouchedWhenResumingAfterIt() throws IOException {
        // The columns take about 8 and 16 bytes for each row, so this is early in each.
        flip(file, 1200);
        flip(file, 11_000);
        assertStops(() -> table.reading().events(1), ErrorCode.FILE_CORRUPT, "0.parquet", "checksum");
        assertStops(() -> table.reading().withColumns("ids").events(1), ErrorCode.FILE_CORRUPT, "checksum");

        assertThat(table.reading()
                        .version(1)
                        .from(new RowPosition(false, 0, ROWS - 1))
                        .toList())
                .extracting(event -> json(event.value()).get("after").toString())
                .containsExactly("{\"id\":999,\"ids\":[999,-999]}");
    }

    @Test
    void aValueThatDoesNotFitItsColumn() {
        String text = table.file("required binary id (STRING);", List.of(row -> row.append("id", "x")));
        assertStops(() -> table.readBack(text), ErrorCode.FILE_CORRUPT, "1.parquet", "stores id as", "LONG");

        table.log.commit(table.metadata(field("id", "integer")));
        assertThat(table.readBack("required int64 id;", List.of(row -> row.append("id", 5L))))
                .containsExactly("{'id':5}");
        String large = table.file("required int64 id;", List.of(row -> row.append("id", 1L << 40)));
        assertStops(() -> table.readBack(large), ErrorCode.FILE_CORRUPT, "stores id as", "INTEGER");
    }

    @Test
    void aKeyColumnThatIsMissingOrDropped() {
        assertStops(() -> table.reading().withKeys("di").events(0), ErrorCode.KEY_COLUMN_MISSING, "'di'", "[id, ids]");

        long dropped = table.log.commit(table.metadata(field("ids", array("long"))));
        assertThat(table.reading().withKeys("id").events(1)).hasSize(ROWS);
        assertStops(() -> table.reading().withKeys("id").events(dropped), ErrorCode.KEY_COLUMN_MISSING, "'id'");
    }

    @Test
    void aCorruptOrVacuumedDeletionVector() throws IOException {
        Path root = Corpus.unpack("deletion-vectors", folder);
        ThrowingCallable readAll =
                () -> LongStream.range(0, 15).forEach(Reading.of(root).withFeed(Feed.FILES)::events);
        List<Path> vectors;
        try (Stream<Path> files = Files.walk(root)) {
            vectors = files.filter(path -> path.toString().endsWith(".bin")).toList();
        }
        for (Path vector : vectors) {
            flip(vector, 25);
        }
        assertStops(readAll, ErrorCode.FILE_CORRUPT, "deletion vector", ".bin", "checksum");
        for (Path vector : vectors) {
            Files.delete(vector);
        }
        assertStops(readAll, ErrorCode.FILE_MISSING, ".bin");
    }

    private static void flip(Path file, int offset) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[offset] ^= 1;
        Files.write(file, bytes);
    }

    private static void assertStops(ThrowingCallable reading, ErrorCode code, String... words) {
        assertThatThrownBy(reading)
                .hasMessageContainingAll(words)
                .isInstanceOfSatisfying(
                        DeltafeedException.class, e -> assertThat(e.code()).isEqualTo(code));
    }
}
