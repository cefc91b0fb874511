package io.deltafeed.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.actions.AddFile;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.testkit.Archives;
import io.deltafeed.testkit.TestCheckpoint;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** With {@code delta.checkpoint.writeStatsAsJson} off, a checkpoint has statistics only in {@code stats_parsed}. */
class ParsedStatsTest {
    @TempDir
    Path folder;

    private List<AddFile> filesOfCheckpoint(String statsFields, Stream<String> adds) {
        TestLog log = TestLog.create(folder);
        List<String> actions = Stream.concat(Stream.of(TestLog.protocol(), TestLog.metadata("t", Map.of())), adds)
                .toList();
        TestCheckpoint.write(TestCheckpoint.file(log, 0, "parquet"), statsFields, actions);
        try (DeltaTables tables = new DeltaTables()) {
            return tables.open(LocalTables.at(folder)).snapshot(0).files().toList();
        }
    }

    @Test
    void sparksCheckpointGivesTheStatisticsOfItsCommits() {
        Archives.unpack(getClass().getResourceAsStream("/spark/struct-stats.tar.gz"), folder);
        try (DeltaTables tables = new DeltaTables()) {
            DeltaTable table = tables.open(LocalTables.at(folder.resolve("struct-stats")));
            List<JsonNode> committed = table.commits(0, 2)
                    .flatMap(commit -> commit.files(Feed.FILES))
                    .map(file -> Json.MAPPER.readTree(((AddFile) file).stats().json()))
                    .toList();

            assertThat(table.snapshot(2).pin().checkpoint()).isNotEmpty();
            assertThat(table.snapshot(2).files().toList())
                    .extracting(file -> Json.MAPPER.readTree(file.stats().json()))
                    .hasSize(2)
                    .containsExactlyInAnyOrderElementsOf(committed);
        }
    }

    @Test
    void everyTypeIsSpelledAsInJsonStatistics() {
        List<AddFile> files = filesOfCheckpoint("""
                optional group stats_parsed {
                  optional int64 numRecords;
                  optional group minValues {
                    optional int32 small (INTEGER(8,true)); optional float ratio; optional double nan;
                    optional int64 price (DECIMAL(12,2)); optional fixed_len_byte_array(2) wide (DECIMAL(4,1));
                    optional binary name (STRING); optional binary bytes; optional int32 day (DATE);
                    optional int64 at (TIMESTAMP(MICROS,true)); optional int64 local (TIMESTAMP(MILLIS,false));
                    optional int96 old; optional group nested { optional int64 id; }
                  }
                  optional group maxValues { optional int64 unknown; }
                  optional boolean tightBounds;
                }""", Stream.of("""
                {"add":{"path":"a","size":1,"stats_parsed":{"numRecords":3,"minValues":{"small":-1,"ratio":1.1,
                "nan":"NaN","price":1050,"wide":"\\u0001\\u0000","name":"é\\"","bytes":"x","day":19782,
                "at":1709164800123000,"local":1000,"old":"\\u0000\\u0000\\u0000\\u0000\\u0000\\u0000\\u0000\\u0000AA%\\u0000",
                "nested":{"id":7}},"maxValues":{},"tightBounds":false}}}"""));

        assertThat(files.get(0).stats().json()).isEqualTo("""
                {"numRecords":3,"minValues":{"small":-1,"ratio":1.1,"price":10.50,"wide":25.6,"name":"\\u00E9\\"",\
                "day":"2024-02-29","at":"2024-02-29T00:00:00.123Z","local":"1970-01-01T00:00:01.000",\
                "old":"1972-08-07T00:00:00.000Z","nested":{"id":7}},"maxValues":{},"tightBounds":false}""");
    }

    @Test
    void eachFileGetsItsOwnAndJsonStatisticsWin() {
        int count = 3000;
        List<AddFile> files = filesOfCheckpoint(
                "optional binary stats (STRING); optional group stats_parsed { optional int64 numRecords; }",
                IntStream.range(0, count).mapToObj(i -> {
                    String json = i < 1500 || i % 3 == 0 ? ",\"stats\":\"{\\\"numRecords\\\":-1}\"" : "";
                    String parsed = i % 3 == 1 ? "" : ",\"stats_parsed\":{\"numRecords\":" + i + "}";
                    return "{\"add\":{\"path\":\"a" + i + "\",\"size\":1" + json + parsed + "}}";
                }));

        assertThat(files)
                .extracting(file -> file.stats() == null
                        ? null
                        : Json.MAPPER
                                .readTree(file.stats().json())
                                .get("numRecords")
                                .asString())
                .isEqualTo(IntStream.range(0, count)
                        .mapToObj(i -> i < 1500 || i % 3 == 0 ? "-1" : i % 3 == 1 ? null : String.valueOf(i))
                        .toList());
    }
}
