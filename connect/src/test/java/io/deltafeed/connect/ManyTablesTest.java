package io.deltafeed.connect;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.ShiftingTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManyTablesTest {
    @TempDir
    Path lake;

    private FakeWorker worker(String... properties) {
        return new FakeWorker("discover.location=" + lake, "discover.intervalSeconds=1", "topic.prefix=lake", "keys=id")
                .set(properties);
    }

    private ShiftingTable table(String name) {
        ShiftingTable table = new ShiftingTable(lake.resolve(name), name.hashCode(), true);
        table.append(3);
        return table;
    }

    @Test
    void tablesAreSpreadOverTheTasksAndFollowedAsTheyComeAndGo() throws IOException {
        List.of("a", "b", "c", "d", "tmp_e").forEach(this::table);

        try (FakeWorker worker = worker("tasks.max=2", "discover.exclude=tmp_*", "tables.B.topic=special")) {
            List.of("a", "b", "c", "d").forEach(name -> worker.runTo(name, 1));
            assertThat(List.of(worker.metric(0, "Tables"), worker.metric(1, "Tables")))
                    .containsExactly(2, 2);

            PathUtils.deleteDirectory(Files.move(lake.resolve("a"), lake.resolve(".trash")));
            PathUtils.deleteDirectory(Files.move(lake.resolve("c"), lake.resolve(".trash")));
            worker.runUntil(() -> worker.metric(0, "Tables").equals(0));
            List.of("x", "y").forEach(this::table);
            worker.runTo("x", 1).runTo("y", 1);

            assertThat(worker.events.stream().collect(groupingBy(FakeWorker.Sent::topic, counting())))
                    .isEqualTo(Map.of(
                            "lake.a", 3L, "special", 3L, "lake.c", 3L, "lake.d", 3L, "lake.x", 3L, "lake.y", 3L));
        }
    }

    @Test
    void withLatestATableThatIsCreatedLaterBeginsAtItsFirstCommit() throws IOException {
        ShiftingTable old = table("old");

        try (FakeWorker worker = worker("from=latest", "tasks.max=2").runTo("old", 1)) {
            worker.close();
            old.append(1);
            // A file's time is coarser than the clock.
            Files.setLastModifiedTime(table("young").log().file(0), FileTime.from(Instant.now()));
            worker.runTo("old", 2).runTo("young", 1);

            assertThat(worker.events.stream().collect(groupingBy(FakeWorker.Sent::topic, counting())))
                    .isEqualTo(Map.of("lake.old", 1L, "lake.young", 3L));
            assertThat(worker.offsets.get(Map.of("connector", "firstStart"))).containsOnlyKeys("format", "time");
        }
    }

    @ParameterizedTest
    @CsvSource({"2001-01-01T00:00:00Z, 3", "2201-01-01T00:00:00Z, 0"})
    void theStoredFirstStartDecidesWhichTablesAreNew(String time, int events) {
        table("a");

        try (FakeWorker worker = worker("from=latest")) {
            worker.offsets.put(Map.of("connector", "firstStart"), Map.of("format", 1L, "time", time));

            assertThat(worker.runTo("a", 1).events).hasSize(events);
        }
    }

    @Test
    void eachTableBelongsToOneTask() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            List<String> names = random.ints(20, 0, 36 * 36)
                    .mapToObj(n -> Integer.toString(n, 36) + (n % 5 == 0 ? ",${X}" : ""))
                    .toList();
            List<Assignment> tasks =
                    Assignment.deal(Map.of(), names.subList(0, random.nextInt(20)), 1 + random.nextInt(5)).stream()
                            .map(Assignment::removeFrom)
                            .toList();

            assertThat(names)
                    .allSatisfy(name -> assertThat(tasks)
                            .filteredOn(task -> task.includes(name))
                            .singleElement()
                            .matches(task -> task.includes(name.toUpperCase(Locale.ROOT))));
        }
    }

    @Test
    void aStoppedTableShowsInTheMetricsAndTheOffsetsWhileTheOthersGoOn() {
        ShiftingTable stopping = table("a");
        ShiftingTable other = table("b");

        try (FakeWorker worker = worker().runTo("a", 1).runTo("b", 1)) {
            stopping.repeatKey();
            worker.runUntil(() -> worker.offsetOf("a").containsKey("stopped")).runTo("b", other.append(1));

            String stop = (String) worker.offsetOf("a").get("stopped");
            assertThat(stop).startsWith("DUPLICATE_KEY: ").contains("{\"partition\":{\"table\":\"a\"}");
            assertThat(worker.metric(0, "StoppedTables")).isEqualTo(1);
            assertThat((String[]) worker.metric(0, "Stops")).containsExactly("a: " + stop);
            assertThat(worker.heartbeats).hasSize(1);

            worker.set("tables.a.duplicateKeys=allow").restart().runTo("a", 2);
            assertThat(worker.offsetOf("a")).doesNotContainKey("stopped");

            stopping.rename("note", "remark");
            other.repeatKey();
            assertThat(worker.runUntilFailure()).contains("a: POSITION_UNSAFE", "b: DUPLICATE_KEY");
        }
    }

    @Test
    void aPolicyWhoseTableIsMisspeltHoldsBackEachTableWithItsColumn() {
        table("people");
        new RandomTable(lake.resolve("orders"), 1).append(1);

        try (FakeWorker worker = worker("tables.poeple.policy.exclude=ssn")) {
            worker.runTo("orders", 1).runUntil(() -> worker.offsetOf("people").containsKey("stopped"));

            assertThat((String) worker.offsetOf("people").get("stopped"))
                    .contains("POLICY_MISMATCH", "held back", "poeple");
            assertThat(worker.metric(0, "DiscoveryNotices")).isEqualTo(1);
            assertThat(worker.events).extracting(FakeWorker.Sent::topic).containsOnly("lake.orders");
        }
    }

    @Test
    void anOverrideAddsToThePolicyOfAllTables() {
        List.of("a", "b").forEach(this::table);

        try (FakeWorker worker = worker("policy.exclude=ssn", "tables.a.policy.exclude=note")
                .runTo("a", 1)
                .runTo("b", 1)) {
            assertThat(worker.events)
                    .noneMatch(sent -> sent.value().contains("ssn"))
                    .allMatch(sent ->
                            sent.value().contains("note") == sent.topic().equals("lake.b"));
        }
    }

    @Test
    void tablesWithKeysShareATopicOnlyIfEachKeyNamesItsTable() {
        List.of("a", "b").forEach(this::table);

        try (FakeWorker worker = worker("tables.a.topic=both", "tables.b.topic=both")) {
            assertThat(worker.runUntilFailure()).contains("a: TOPIC_UNUSABLE", "b: TOPIC_UNUSABLE", "tableInKey=true");
            assertThat(worker.events).isEmpty();

            worker.set("tableInKey=true").restart().runTo("a", 1).runTo("b", 1);
            assertThat(worker.events).hasSize(6).allMatch(sent -> sent.key().contains("\"_table\":\"lake.default."));
        }
    }

    @Test
    void aCatalogGivesTheKeysAndItsOutageStopsNothing() {
        ShiftingTable table = table("t");

        try (FakeCatalog catalog = new FakeCatalog();
                FakeWorker worker = new FakeWorker(
                        "location=uc://main.sales.orders", "topic=rows", "unityCatalog.url=" + catalog.url())) {
            catalog.register(
                    "orders",
                    table.root(),
                    registered -> registered.onDatabricks().withPrimaryKey("id"));
            worker.runTo(1);

            catalog.fault = call -> new FakeCatalog.Reply(503, "");
            worker.restart().runUntil(() -> worker.metric(0, "RetryingTables").equals(1));
            catalog.fault = call -> null;
            worker.runTo(table.change());

            assertThat(worker.events).allMatch(sent -> sent.key().contains("lake.default.orders.Key"));
            assertThat(worker.mirror("rows").equalsTable(table.rows())).isTrue();
        }
    }
}
