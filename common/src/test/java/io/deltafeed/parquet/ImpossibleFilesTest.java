package io.deltafeed.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.testkit.TestParquet;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.io.api.Binary;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/** Damage that would give wrong rows without a failure, or that random mutation seldom makes. */
class ImpossibleFilesTest {
    private static final String NAME = "rows.parquet";
    private static final Object LONGS = Map.of("type", "array", "elementType", "long", "containsNull", true);
    /** Where the first run's value is, after the length of the levels and the run's header. */
    private static final int FIRST_LEVEL = 5;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(longs = {0, 19})
    void aRowGroupThatClaimsTooFewRows(long claimedRows) throws IOException {
        FileParts parts = twentyRows("optional int64 c;", row -> row.add("c", 1L));
        parts.footer().getRow_groups().get(0).setNum_rows(claimedRows);

        assertCorrupt(parts, "long", "number of rows");
    }

    @Test
    void aDefinitionLevelAboveTheHighest() throws IOException {
        FileParts parts = twentyRows("optional int64 c;", row -> row.add("c", 1L));
        firstPage(parts).body()[FIRST_LEVEL] = 2;

        assertCorrupt(parts, "long", "impossible level");
    }

    @Test
    void aRepetitionLevelAboveTheHighest() throws IOException {
        FileParts parts = write(
                "repeated int64 c;", List.of(row -> LongStream.range(0, 40).forEach(i -> row.add("c", i))));
        // A packed group of eight levels comes first, and then the run.
        firstPage(parts).body()[FIRST_LEVEL + 2] = 2;

        assertCorrupt(parts, LONGS, "impossible level");
    }

    @Test
    void bitPackedLevelsThatEndEarly() throws IOException {
        FileParts parts = twentyRows("optional int64 c;", row -> row.add("c", 1L));
        PageHeader header = firstPage(parts).header().setUncompressed_page_size(1);
        header.getData_page_header().setDefinition_level_encoding(Encoding.BIT_PACKED);
        parts.chunks().get(0).pages().set(0, new FileParts.Page(header, new byte[1]));

        assertCorrupt(parts, "long", "past the end");
    }

    @Test
    void aPageWithMoreEntriesThanItsColumn() throws IOException {
        FileParts parts = twentyRows("repeated int64 c;", row -> row.add("c", 1L));
        firstPage(parts).header().getData_page_header().setNum_values(Integer.MAX_VALUE);

        assertCorrupt(parts, LONGS, "size is impossible");
    }

    @Test
    void moreDifferencesThanThePageHasValues() throws IOException {
        FileParts parts = twentyRows("required int64 c;", row -> row.add("c", 1L));
        firstPage(parts).header().getData_page_header().setEncoding(Encoding.DELTA_BINARY_PACKED);
        ByteBuffer.wrap(firstPage(parts).body()).put(new byte[] {-128, 1, 4, -128, -128, -128, -128, 1});

        assertCorrupt(parts, "long", "blocks of differences");
    }

    @Test
    void anOffsetIndexThatPointsIntoAnotherColumn() throws IOException {
        FileParts parts = twentyRows(
                "required int64 b; required int64 c;",
                row -> row.append("b", 1L).append("c", 2L));
        byte[] file = parts.join(0, 0, struct -> {
            if (struct instanceof OffsetIndex index) {
                index.addToPage_locations(new PageLocation(4, 1, 10));
            }
        });

        assertThatThrownBy(() -> read(file, "long", 10)).hasMessageContainingAll(NAME, "offset index");
    }

    @Test
    void aNullKeyWhichJsonCannotHave() throws IOException {
        FileParts parts = twentyRows(
                "optional group c (MAP) { repeated group key_value { optional binary key; optional int64 value; } }",
                row -> row.addGroup("c").addGroup("key_value").add("value", 1L));

        assertCorrupt(
                parts,
                Map.of("type", "map", "keyType", "string", "valueType", "long", "valueContainsNull", true),
                "null key");
    }

    @Test
    void aDecimalScaleThatWouldTakeHoursToUndo() throws IOException {
        FileParts parts = twentyRows(
                "required binary c (DECIMAL(500000000,500000000));", row -> row.add("c", Binary.fromString("1")));

        assertCorrupt(parts, "decimal(10,2)", "stores c as");
    }

    @Test
    void aMalformedVariantIsNotQuoted() throws IOException {
        FileParts parts = twentyRows(
                "optional group c { required binary metadata; optional int64 typed_value (TIME(MICROS,false)); }",
                row -> row.addGroup("c")
                        .append("metadata", Binary.fromString("\1\0\0"))
                        .append("typed_value", -Long.parseLong(RandomColumns.MARK)));

        assertThatThrownBy(() -> read(parts.join(), "variant", 0))
                .hasMessageContainingAll(NAME, "malformed variant")
                .satisfies(
                        failure -> assertThat(Throwables.getStackTrace(failure)).doesNotContain(RandomColumns.MARK));
    }

    @Test
    void aShreddedVariantWithoutMetadataDoesNotRepeatTheRowBefore() throws IOException {
        FileParts parts = write(
                "optional group c { optional binary metadata; optional binary value; optional int64 typed_value; }",
                List.of(
                        row -> row.addGroup("c")
                                .append("metadata", Binary.fromString("\1\0\0"))
                                .append("typed_value", 5L),
                        row -> row.addGroup("c")));

        assertThat(read(parts.join(), "variant", 0)).containsExactly("5", "null");
    }

    private FileParts twentyRows(String fields, Consumer<Group> fill) throws IOException {
        return write(fields, Collections.nCopies(20, fill));
    }

    private FileParts write(String fields, List<Consumer<Group>> rows) throws IOException {
        Path file = folder.resolve(NAME);
        TestParquet.write(file, fields, settings -> settings.withDictionaryEncoding(false), rows);
        return FileParts.of(Files.readAllBytes(file));
    }

    private static FileParts.Page firstPage(FileParts parts) {
        return parts.chunks().get(0).pages().get(0);
    }

    private void assertCorrupt(FileParts parts, Object deltaType, String words) {
        assertThatThrownBy(() -> read(parts.join(), deltaType, 0))
                .hasMessageContainingAll(NAME, words)
                .isInstanceOfSatisfying(
                        DeltafeedException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.FILE_CORRUPT));
    }

    /** The values of the column {@code c}. */
    private List<String> read(byte[] file, Object deltaType, long fromRow) throws IOException {
        Object field = Map.of("name", "c", "type", deltaType, "nullable", true, "metadata", Map.of());
        OneFileTable.create(
                Files.write(folder.resolve(NAME), file), Map.of("type", "struct", "fields", List.of(field)));
        try (DeltaTables tables =
                new DeltaTables(new HeapPlan(new MemoryBudget(8 << 20), 1 << 20, 0), Machine.real())) {
            return Events.of(tables.open(LocalTables.at(folder)), 0, fromRow)
                    .map(event -> JsonMapper.shared()
                            .readTree(event.value())
                            .at("/after/c")
                            .toString())
                    .map(json -> json.replace("\"", ""))
                    .toList();
        }
    }
}
