package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.Loopback;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.LogLines;
import io.deltafeed.testkit.PeopleTable;
import io.deltafeed.testkit.Person;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinesOffTest {

    @TempDir
    Path folder;

    @Test
    void linesGoOffAndOnAgainAndSayWhatTheySkip() throws Exception {
        try (RowsRig rows = new RowsRig(folder);
                LogLines log = new LogLines()) {
            Rig rig = rows.rig;
            RandomTable table = rows.create("t");
            Publisher running = rig.start();
            rows.awaitAll(running, table, 0);
            List<String> before = rig.lines("t");

            rig.publish("t", "lines", false, "rows", Map.of("keys", RowsRig.ID));
            running.reload(rig.config());
            await().until(() -> log.text().contains("Its lines are off from version 2 on"));
            table.change(20);
            table.change(20);
            rows.awaitAll(running, table, 0);
            assertThat(rig.lines("t")).isEqualTo(before);

            rows.configure("t");
            String skipped =
                    "skip versions 2 to 3. To publish those too, run: deltafeed checkpoint move s.d.t --to 2 --only lines";
            assertThat(rows.warnings()).contains(skipped);
            running.reload(rig.config());
            await().until(() -> log.text().contains(skipped));
            table.append(5);
            rows.awaitAll(running, table, 0);
            assertThat(rig.lines("t"))
                    .isEqualTo(Stream.concat(before.stream(), rig.changes("t", 4).stream())
                            .toList());
        }
    }

    @Test
    void aTableThatNeverHadLinesHasNoTopicForThem() throws Exception {
        try (RowsRig rows = new RowsRig(folder);
                Admin admin = rows.rig.admin()) {
            RandomTable table = rows.create("t");
            rows.rig
                    .publish("t", "lines", false, "from", "snapshot", "rows", Map.of())
                    .put("keys", RowsRig.ID);

            assertThat(rows.rig.once()).isEmpty();

            assertThat(rows.compacted("t")).hasSameSizeAs(table.rows());
            assertThat(admin.listTopics().names().get())
                    .contains(rows.topic("t"))
                    .doesNotContain(rows.rig.topic("t"));
            assertThat(rows.storedStatuses()).allMatch(status -> status.state() == State.CURRENT);

            assertThat(rows.rig.move("t", "snapshot")).startsWith("Lines: they are off");
            assertThat(rows.rig.move("t", "current")).startsWith("Lines: they are off");
            assertThat(rows.rig.once()).isEmpty();
            assertThat(rows.records("t")).hasSize(2 * table.rows().size());
        }
    }

    @Test
    void theVersionsBeforeADamagedCommitStillGoOut() throws IOException {
        try (RowsRig rows = new RowsRig(folder);
                LogLines log = new LogLines()) {
            PeopleTable people = new PeopleTable(folder.resolve("t"), 1);
            IntStream.range(0, 3).forEach(i -> people.append(5));
            rows.rig.publish("t", "from", 0, "lines", false, "rows", Map.of());
            Path last = new TestLog(people.root()).file(3);
            Files.writeString(last, Files.readString(last).replace("\"stats\":\"", "\"stats\":QZXSSN"));

            Publisher running = rows.rig.start();
            Rig.await()
                    .untilAsserted(() -> assertThat(RowsRig.status(running, "t"))
                            .map(FeedStatus::version)
                            .contains(2L));

            rows.awaitStop(running, "t", "wait for the table's lines");
            assertThat(rows.rig
                            .awaitState(running, "t", State.STOPPED)
                            .problem()
                            .code())
                    .isEqualTo("LOG_CORRUPT");
            assertThat(rows.records("t")).hasSize(10);
            assertThat(log.text()).doesNotContain("QZX");
        }
    }

    @Test
    void aWhereOnPartitionColumnsFiltersTheLinesToo() {
        try (RowsRig rows = new RowsRig(folder)) {
            PeopleTable people = new PeopleTable(folder.resolve("t"), 1);
            people.append(30);
            rows.rig
                    .publish("t", "lines", true, "from", "snapshot")
                    .put("policy", Map.of("where", "region LIKE '%eu'"));
            assertThat(rows.rig.once()).isEmpty();
            people.rewriteAll();
            assertThat(rows.rig.once()).isEmpty();

            assertThat(rows.rig.lines("t").stream().skip(2))
                    .hasSize(3)
                    .allMatch(line -> line.contains(Person.REGIONS.get(0)));

            rows.rig.publish("t", "lines", true).put("policy", Map.of("where", "age > 3"));
            people.append(5);
            assertThat(rows.rig.once())
                    .singleElement()
                    .asString()
                    .contains("POLICY_MISMATCH", "is not partitioned by 'age'");
        }
    }

    @Test
    void theLogWarnsOfColumnsThatLinesRevealOrThatNoSchemaHas() {
        try (RowsRig rows = new RowsRig(folder);
                LogLines log = new LogLines()) {
            rows.create("t");
            rows.rig.publish("t", "lines", true, "rows", Map.of("columns", List.of("id", "region", "written", "nte")));

            assertThat(rows.rig.once()).isEmpty();

            assertThat(log.text())
                    .containsOnlyOnce("It has no column nte")
                    .containsOnlyOnce("rows.columns leaves out note, tags, but the lines in");
        }
    }

    @Test
    void oneTableGoesOutInTwoShapes() {
        try (RowsRig rows = new RowsRig(folder)) {
            RandomTable table = rows.create("t");
            rows.rig.publisher.put("pollIntervalMs", 20);
            rows.rig
                    .publish("twin", "lines", false, "rows", Map.of("envelope", "flat"))
                    .putAll(Map.of("location", "t", "served", false));
            Publisher running = rows.rig.start();

            for (int i = 0; i < 3; i++) {
                long version = table.append(1);
                rows.awaitVersion(running, "t", version);
                rows.awaitVersion(running, "twin", version);
            }
            assertThat(rows.records("twin")).hasSize(13);
        }
    }

    @Test
    void entriesOfOneLocationShareTheirPolls() {
        try (Rig one = new Rig(folder);
                Rig four = new Rig(folder)) {
            one.create("t");
            IntStream.range(0, 4).forEach(i -> four.publish("t" + i).put("location", "t"));
            List<Rig> rigs = List.of(one, four);
            for (Rig rig : rigs) {
                rig.publisher.putAll(Map.of("port", Loopback.freePort(), "pollIntervalMs", 100));
            }
            Map<Rig, Publisher> running = rigs.stream().collect(Collectors.toMap(rig -> rig, Rig::start));
            running.forEach((rig, publisher) -> rig.config()
                    .tables()
                    .forEach(table -> rig.awaitState(publisher, table.name().table(), State.CURRENT)));
            List<Double> before = rigs.stream().map(LinesOffTest::storageCalls).toList();

            await().until(() -> storageCalls(one) > before.get(0) + 20);

            assertThat(storageCalls(four) - before.get(1)).isBetween(1.0, 2 * (storageCalls(one) - before.get(0)));
        }
    }

    private static double storageCalls(Rig rig) {
        return rig.metric("deltafeed_storage_calls_total");
    }
}
