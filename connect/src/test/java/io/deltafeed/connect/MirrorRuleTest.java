package io.deltafeed.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.ShiftingTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import java.util.regex.Pattern;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A consumer's copy equals the table, or the table stops with a remedy that makes it so. */
class MirrorRuleTest {
    private static final Pattern PATCH = Pattern.compile("\\{\"offsets\".*}");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void whateverHappensToTheTable(long seed) throws IOException {
        Random random = new Random(seed);
        ShiftingTable table = new ShiftingTable(folder.resolve("t"), seed, random.nextBoolean());
        int stops = 0;

        try (FakeWorker worker =
                FakeWorker.of(table.root(), "keys=id", "feed=auto").runTo(table.append(5))) {
            for (int step = 0; step < 12; step++) {
                worker.close();
                switch (random.nextInt(8)) {
                    case 0 -> table.rename(table.nameOf("note").orElseThrow(), "note" + step);
                    case 1 -> table.addColumn("added" + step);
                    case 2 -> table.setFeed(!table.hasFeed());
                    case 3 -> table.replace();
                    case 4 -> {
                        table.change();
                        table.append(1);
                        table.cleanLog();
                    }
                    default -> table.change();
                }
                long latest = table.append(3);
                try {
                    // A table that was replaced may be at the version that the stored offset has.
                    int sent = worker.events.size();
                    worker.runUntil(() -> worker.events.size() > sent).runTo(latest);
                } catch (ConnectException stop) {
                    stops++;
                    followRemedy(worker, stop.getMessage()).runTo(latest);
                }

                assertThat(worker.mirror("rows").equalsTable(table.rows()))
                        .as("step %d: %s", step, worker.mirror("rows"))
                        .isTrue();
            }
        }
        assertThat(stops).isPositive();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            policy.exclude=ssn  | The keys or the policy have changed
            columns=id,note     | The keys or the policy have changed
            keys=id,region      | The keys or the policy have changed
            envelope=flat       | later ones would have (lake.default.t, envelope=flat
            namespace=a.b       | later ones would have (a.b.t,
            tableInKey=true     | tableInKey=true)
            """)
    void aSettingThatOutdatesEarlierEventsStopsTheTable(String changed, String cause) {
        ShiftingTable table = new ShiftingTable(folder.resolve("t"), 1, true);

        try (FakeWorker worker = FakeWorker.of(table.root(), "keys=id").runTo(table.append(4))) {
            long latest = table.change();
            String stop = worker.set(changed).restart().runUntilFailure();

            assertThat(stop).startsWith("t: POSITION_UNSAFE: ").contains(cause);
            assertThat(worker.events).hasSize(4);
            assertThat(followRemedy(worker, stop).runTo(latest).events).hasSameSizeAs(table.rows());
        }
    }

    @Test
    void settingsMayChangeUntilAnEventIsSent() {
        ShiftingTable table = new ShiftingTable(folder.resolve("t"), 1, true);

        try (FakeWorker worker = FakeWorker.of(table.root(), "from=latest").runTo(0)) {
            worker.set("keys=id", "policy.exclude=ssn").restart().runTo(table.append(2));

            assertThat(worker.events).hasSize(2).noneMatch(sent -> sent.value().contains("ssn"));
        }
    }

    @Test
    void aLocationThatNamesAnotherTableStopsIt() {
        RandomTable first = new RandomTable(folder.resolve("first"), 1);
        RandomTable second = new RandomTable(folder.resolve("second"), 2);
        second.append(1);

        try (FakeWorker worker =
                FakeWorker.of(first.root(), "keys=id", "table=t").runTo(first.append(1))) {
            assertThat(worker.set("location=" + second.root()).restart().runUntilFailure())
                    .contains("TABLE_REPLACED");
            worker.properties.remove("table");
            assertThat(worker.restart().runUntilFailure()).contains("POSITION_UNSAFE");
        }
    }

    @Test
    void aRepeatedKeyStopsTheTableWithoutShowingIt() {
        ShiftingTable table = new ShiftingTable(folder.resolve("t"), 1, true);
        table.append(2);
        table.repeatKey();

        try (FakeWorker worker = FakeWorker.of(table.root(), "keys=id")) {
            assertThat(worker.runUntilFailure())
                    .contains("DUPLICATE_KEY", "duplicateKeys=allow")
                    .doesNotContain("ssn");
            assertThat(worker.events).hasSize(2);
            assertThat(worker.set("duplicateKeys=allow").restart().runTo(2).events)
                    .hasSize(4);
        }
    }

    private static FakeWorker followRemedy(FakeWorker worker, String stop) {
        assertThat(stop).contains("delete the topic rows");
        worker.events.clear();
        worker.alter(PATCH.matcher(stop).results().findFirst().orElseThrow().group());
        return worker;
    }
}
