package io.deltafeed.rows;

import static io.deltafeed.rows.Reading.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Feed;
import io.deltafeed.core.Sequence;
import io.deltafeed.testkit.RandomRow;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Replays seeded histories. {@code -Ddeltafeed.seeds=N} runs more of them. */
class RandomHistoryTest {
    private static final int VERSIONS = 12;

    @TempDir
    Path folder;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("deltafeed.seeds", 10));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eventsGiveTheTableAtAnySliceSizeMemoryBudgetAndRestartPoint(long seed) {
        RandomTable table = new RandomTable(folder, seed);
        for (int i = 0; i < VERSIONS; i++) {
            table.change(60);
        }
        Random random = new Random(seed);
        for (Feed feed : Feed.values()) {
            Reading reading = Reading.of(folder).withFeed(feed);
            List<RandomRow> copy = new ArrayList<>();
            for (long version = 0; version <= VERSIONS; version++) {
                List<RandomTable.Change> changes = new ArrayList<>();
                for (RowEvent event : inSlices(reading.withKeys("id"), version, random)) {
                    JsonNode value = json(event.value());
                    changes.add(new RandomTable.Change(
                            value.at("/source/version").asLong(),
                            json(event.key()).get("id").asLong(),
                            row(value, "before"),
                            row(value, "after")));
                    assertThat(event.endsKey()).isEqualTo(value.get("after").isNull());
                }
                assertThat(changes).containsExactlyInAnyOrderElementsOf(table.changesAt(version));
                replay(inSlices(reading, version, random), copy);
            }
            assertThat(copy).containsExactlyInAnyOrderElementsOf(table.rows().values());
        }
    }

    /** {@code region} has two values, so as a key it gives each very many rows. */
    @ParameterizedTest
    @MethodSource("seeds")
    void keysThatAreNotUniqueLoseNoRow(long seed) {
        RandomTable table = new RandomTable(folder, seed);
        Random random = new Random(seed);
        Reading reading = Reading.of(folder)
                .withKeys("region")
                .allowingDuplicates()
                .withFeed(seed % 2 == 0 ? Feed.CHANGES : Feed.FILES);
        List<RandomRow> copy = new ArrayList<>();
        for (int i = 0; i < VERSIONS; i++) {
            replay(inSlices(reading, table.change(40), random), copy);
            assertThat(copy).containsExactlyInAnyOrderElementsOf(table.rows().values());
        }
        List<RandomRow> snapshot = new ArrayList<>();
        replay(inSlices(reading::snapshot, random), snapshot);
        assertThat(snapshot).containsExactlyInAnyOrderElementsOf(copy);
    }

    private static List<RowEvent> inSlices(Reading reading, long version, Random random) {
        List<RowEvent> events =
                inSlices(() -> reading.withMemory(1L << random.nextInt(8, 17)).version(version), random);
        assertThat(texts(events)).isEqualTo(texts(reading.events(version)));
        return events;
    }

    /** Starts afresh after each slice, with nothing but the position. */
    private static List<RowEvent> inSlices(Supplier<Reading.Version> open, Random random) {
        List<RowEvent> events = new ArrayList<>();
        while (true) {
            RowPosition position = events.isEmpty()
                    ? RowPosition.START
                    : events.get(events.size() - 1).next();
            try (Sequence<RowEvent> slice = open.get().from(position)) {
                for (int left = 1 + random.nextInt(random.nextBoolean() ? 3 : 80); left > 0; left--) {
                    RowEvent event = slice.next();
                    if (event == null) {
                        return events;
                    }
                    events.add(event);
                }
            }
        }
    }

    private static void replay(List<RowEvent> events, List<RandomRow> copy) {
        for (RowEvent event : events) {
            JsonNode value = json(event.value());
            if (row(value, "before") != null) {
                assertThat(copy.remove(row(value, "before")))
                        .as("%s removes a row that is there", value)
                        .isTrue();
            }
            if (row(value, "after") != null) {
                copy.add(row(value, "after"));
            }
        }
    }

    private static RandomRow row(JsonNode event, String side) {
        return RandomRow.parse(event.get(side).toString());
    }

    private static List<String> texts(List<RowEvent> events) {
        return events.stream()
                .map(event -> new String(event.value(), UTF_8) + event.next())
                .toList();
    }
}
