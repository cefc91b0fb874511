package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Feed;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.testkit.LogLines;
import io.deltafeed.testkit.RandomTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Two publishers over a lake whose tables come and go. Each store has a subclass. */
abstract class DiscoveryContract {
    @TempDir
    Path folder;

    /** The lake's location. It may add to the rig's {@code storage}. */
    abstract String open(Rig rig) throws Exception;

    /** Makes a file appear whole, at a path in the lake. */
    abstract void put(String path, byte[] content) throws IOException;

    abstract void drop(String table) throws IOException;

    abstract void breakListing() throws IOException;

    abstract void mendListing() throws IOException;

    private final Set<Path> copied = new HashSet<>();

    private RandomTable create(String name, long seed) throws IOException {
        RandomTable table = new RandomTable(folder.resolve("drafts/" + seed + "/" + name), seed);
        table.append(5);
        return change(table);
    }

    /** Commits twice, and copies what is new to the lake: data files first, as a writer does. */
    private RandomTable change(RandomTable table) throws IOException {
        table.change(5);
        table.append(3);
        try (Stream<Path> files = Files.walk(table.root())) {
            for (Path file : files.filter(Files::isRegularFile)
                    .filter(copied::add)
                    .sorted(Comparator.comparing((Path file) -> file.getParent().endsWith("_delta_log"))
                            .thenComparing(Function.identity()))
                    .toList()) {
                put(table.root().getParent().relativize(file).toString(), Files.readAllBytes(file));
            }
        }
        return table;
    }

    @Test
    void tablesThatAreAddedDroppedAndCreatedAgainLoseAndRepeatNothing() throws Exception {
        try (RowsRig rows = new RowsRig(folder);
                LogLines log = new LogLines()) {
            Rig rig = rows.rig;
            Map<String, Object> discover = new HashMap<>(Map.of(
                    "location",
                    open(rig),
                    "defaults",
                    Map.of("keys", RowsRig.ID, "publish", Map.of("urls", "location", "rows", Map.of()))));
            rig.schema.put("discover", discover);
            rig.publisher.put("checkpointPartitions", 4);
            RandomTable early = create("early", 1);
            // The second publisher finds each table later than the first.
            List<Publisher> publishers = Stream.of(1, 3)
                    .map(seconds -> {
                        discover.put("intervalSeconds", seconds);
                        return rig.start();
                    })
                    .toList();
            awaitAll(rows, early);

            List<RandomTable> added = new ArrayList<>();
            for (String name : List.of("a", "b", "c", "d", "e")) {
                added.add(create(name, name.hashCode()));
            }
            create("not allowed", 2);
            for (RandomTable table : added) {
                awaitAll(rows, change(table));
            }
            await().until(() ->
                    publishers.stream().allMatch(running -> !running.statuses().isEmpty()));
            await().until(() -> log.containing("\"not allowed\" is left out").size() == 2);

            breakListing();
            await().until(() -> log.containing("cannot be listed").size() >= 2);
            await().until(() -> tablesOf(publishers).size() == 6);
            assertThat(log.containing("No longer sharing")).isEmpty();
            mendListing();
            awaitAll(rows, change(early));

            drop("a");
            drop("b");
            await().until(() -> log.containing("No longer sharing").stream()
                            .filter(line -> line.contains("s.d.b"))
                            .count()
                    == 2);
            await().until(() -> tablesOf(publishers).equals(Set.of("s.d.early", "s.d.c", "s.d.d", "s.d.e")));

            // One comes back as it was, and goes on from its checkpoint. The other is a new table.
            copied.removeIf(file -> file.startsWith(added.get(0).root()));
            awaitAll(rows, change(added.get(0)));
            create("b", 3);
            await().until(() -> statusesOf(publishers)
                    .anyMatch(status -> status.table().equals("s.d.b")
                            && status.problem() != null
                            && status.problem().code().equals("TABLE_REPLACED")));
            for (RandomTable table : added) {
                awaitAll(rows, table);
            }
        }
    }

    private static Stream<FeedStatus> statusesOf(List<Publisher> publishers) {
        return publishers.stream().flatMap(running -> running.statuses().stream());
    }

    private static Set<String> tablesOf(List<Publisher> publishers) {
        return statusesOf(publishers).map(FeedStatus::table).collect(Collectors.toSet());
    }

    /** Each change is there once as an event, and each file once as a line. */
    private static void awaitAll(RowsRig rows, RandomTable table) {
        String name = table.root().getFileName().toString();
        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(rows.changes(name)).isEqualTo(RowsRig.changesOf(table, 0)));
        List<String> expected = new ArrayList<>();
        try (DeltaTables logs = new DeltaTables()) {
            logs.open(Rig.filesAt(table.root()))
                    .commits(0, table.latestVersion())
                    .forEach(commit -> commit.files(Feed.CHANGES)
                            .forEach(file -> expected.add(commit.version() + " "
                                    + Path.of(file.path()).getFileName())));
        }
        assertThat(rows.rig.read(rows.rig.topic(name)))
                .map(record -> RowsRig.json(record.value()).path("file"))
                .filteredOn(JsonNode::isObject)
                .map(file -> file.get("version") + " "
                        + file.findValue("path").asString().replaceFirst(".*/", ""))
                .isEqualTo(expected);
    }
}
