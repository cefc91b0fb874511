package io.deltafeed.setup;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.catalog.TableEntry;
import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.config.TableTemplate;
import io.deltafeed.core.Feed;
import io.deltafeed.setup.FoundTable.FeedReach;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConfigDraftTest {
    private static final List<String> PIECES = List.of(
            "a",
            "A",
            "null",
            "true",
            "1",
            "_",
            "-",
            ".",
            " ",
            ":",
            "#",
            "$",
            "${",
            "}",
            "'",
            "\"",
            "\\",
            "%",
            "*",
            "!",
            "\n",
            "\u2028",
            "é",
            "注文",
            "😀",
            "𠀀",
            "x".repeat(150));

    private final Random random = new Random(1);

    @Test
    void anyFoldersGiveAFileThatLoadsWithTheSameLocationsAndDistinctTopics() {
        TableNames names = new TableNames();
        List<String> keys = List.of("id", "a, b", "${x}", "c: d");
        List<FoundTable> found = Stream.generate(() -> new FoundTable(
                        names.next(List.of(text()), text()),
                        TableEntry.at("t", "s3://lake/" + text() + "t"),
                        0,
                        List.of(FeedReach.values()).get(random.nextInt(3)),
                        keys,
                        random.nextBoolean()))
                .limit(2000)
                .toList();

        List<TableConfig> loaded = Config.parse(new ConfigDraft(Optional.of("kafka:9092"), Optional.empty(), keys)
                        .listing(new Survey("s3://lake", false, found, Map.of())))
                .tables();

        assertThat(loaded).allMatch(table -> table.keys().equals(keys));
        assertThat(loaded.stream().collect(Collectors.toMap(TableConfig::name, TableConfig::location)))
                .isEqualTo(found.stream().collect(Collectors.toMap(FoundTable::name, FoundTable::location)));
        assertThat(loaded.stream()
                        .map(table -> table.publish().orElseThrow().topic().replace('.', '_')))
                .doesNotHaveDuplicates();
    }

    @Test
    void anyFoldersGiveADiscoveringFileThatLoads() {
        TableNames names = new TableNames();
        List<FoundTable> found = Stream.generate(() -> List.of(text(), text() + "t"))
                .distinct()
                .limit(500)
                .map(path -> new FoundTable(
                        names.next(path.subList(0, 1), path.get(1)),
                        TableEntry.at(path.get(1), "s3://lake/" + path.get(0) + "s/" + path.get(1)),
                        0,
                        FeedReach.OFF,
                        List.of(),
                        false))
                .toList();

        Config loaded = Config.parse(new ConfigDraft(Optional.of("kafka:9092"), Optional.empty(), List.of())
                .discovering(new Survey("s3://lake", false, found, Map.of())));

        // Each needs settings of its own, so each has an entry.
        Stream<String> overridden = loaded.discoveries().stream()
                .flatMap(discover ->
                        discover.overrides().stream().map(override -> discover.location() + "/" + override.name()));
        assertThat(Stream.concat(loaded.tables().stream().map(TableConfig::location), overridden))
                .containsExactlyInAnyOrderElementsOf(
                        found.stream().map(FoundTable::location).toList());
    }

    @Test
    void laterTablesGetAutoWhereTheyWillHaveKeys() {
        Function<List<String>, Feed> feedOfLaterTables =
                keys -> Config.parse(new ConfigDraft(Optional.of("kafka:9092"), Optional.empty(), keys)
                                .discovering(new Survey("s3://lake", false, List.of(), Map.of())))
                        .discoveries()
                        .get(0)
                        .defaults()
                        .fill(new TableTemplate.Found("t", "s3://lake/t", "s3://lake/t", List.of()))
                        .rowOptions()
                        .feed();

        assertThat(feedOfLaterTables.apply(List.of("id"))).isEqualTo(Feed.AUTO);
        assertThat(feedOfLaterTables.apply(List.of())).isEqualTo(Feed.CHANGES);
    }

    @Test
    void aNameKeepsItsLetters() {
        assertThat(new TableNames().next(List.of("données.db"), "注文 2024")).hasToString("lake.données.注文_2024");
    }

    private String text() {
        return random.ints(1 + random.nextInt(3), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
    }
}
