package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** That limits and pauses hold tables back and let them go. {@link LimitsRun} measures the rates. */
class LimitsAndPausesTest {
    @TempDir
    Path folder;

    @AutoClose
    RowsRig rows;

    @BeforeEach
    void createRig() {
        rows = new RowsRig(folder);
    }

    @Test
    void anotherTableGoesOnBesideALimitedBacklogWhichEndsOnceAReloadLiftsTheLimit() {
        RandomTable backlog = rows.create("backlog", "maxRowsPerSecond", 5);
        backlog.append(5000);
        RandomTable other = rows.create("other");
        Publisher running = rows.rig.start();
        await().ignoreExceptions().until(() -> !rows.records("backlog").isEmpty());

        other.change(500);
        rows.awaitAll(running, other, 1);
        assertThat(RowsRig.status(running, "backlog").orElseThrow().version()).isLessThan(2);

        rows.configure("backlog");
        running.reload(rows.rig.config());
        rows.awaitAll(running, backlog, 1);
    }

    @Test
    void theLimitOfBytesHoldsBacklogsOfLinesAndRowsButNoSmallCommit() {
        rows.rig.create("lines").append(5000);
        RandomTable backlog = rows.create("backlog");
        backlog.append(5000);
        RandomTable other = rows.create("other");
        rows.rig.publisher.put("maxBytesPerSecond", 8000);
        Publisher running = rows.rig.start();

        other.append(1);
        rows.awaitAll(running, other, 1);
        await().until(() ->
                rows.rig.lines("lines").size() > 10 && rows.records("backlog").size() > 20);
        assertThat(rows.rig.lines("lines")).hasSizeLessThan(5000);
        assertThat(rows.records("backlog")).hasSizeLessThan(5000);

        rows.rig.publisher.remove("maxBytesPerSecond");
        running.reload(rows.rig.config());
        rows.awaitAll(running, backlog, 1);
        rows.rig.awaitLines("lines", rows.rig.changes("lines", 0));
    }

    @Test
    void aPausedTableStaysWhereItIsAndThenLosesNothing() {
        RandomTable table = rows.create("t");
        RandomTable other = rows.create("other");
        Publisher running = rows.rig.start();
        rows.awaitAll(running, table, 1);
        List<String> lines = rows.rig.lines("t");

        rows.rig.publish("t", "paused", true, "rows", Map.of("keys", RowsRig.ID));
        running.reload(rows.rig.config());
        table.append(5);
        for (int i = 0; i < 3; i++) {
            other.append(1);
            rows.awaitAll(running, other, 1);
        }

        await().untilAsserted(() -> assertThat(running.statuses())
                .filteredOn(status -> status.table().equals("s.d.t"))
                .hasSize(2)
                .allMatch(status -> status.state() == State.PAUSED && status.lagVersions() == 1));
        assertThat(rows.rig.lines("t")).isEqualTo(lines);
        assertThat(rows.records("t")).hasSize(10);

        rows.configure("t");
        running.reload(rows.rig.config());
        rows.awaitAll(running, table, 1);
        rows.rig.awaitLines("t", rows.rig.changes("t", 0));
    }
}
