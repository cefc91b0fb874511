package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.deltafeed.broker.Loopback;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.CatchUp;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What an operator sees of limits and pauses, from real publishers. */
@Tag("slow")
class SteeredStatusTest {
    @TempDir
    Path folder;

    @Test
    void aLimitedSnapshotShowsItsProgressWhoeverIsAsked() {
        try (RowsRig rows = new RowsRig(folder)) {
            Rig rig = rows.rig;
            RandomTable table = rows.create("t");
            table.append(5000);
            rig.publish("t", "from", "snapshot", "rows", Map.of("keys", RowsRig.ID, "maxRowsPerSecond", 20));
            List<Integer> ports = List.of(Loopback.freePort(), Loopback.freePort());
            List<Publisher> running = new ArrayList<>();
            for (int port : ports) {
                rig.publisher.put("port", port);
                running.add(rig.start());
            }

            await().untilAsserted(() -> assertThat(List.of(served(ports.get(0)), served(ports.get(1)), stored(rig)))
                    .allSatisfy(statuses -> assertThat(statuses)
                            .filteredOn(status -> status.progress() != null)
                            .singleElement()
                            .satisfies(status -> {
                                assertThat(status.part()).isEqualTo(Part.ROWS);
                                assertThat(status.progress().kind()).isEqualTo("snapshot");
                                assertThat(status.progress().done()).isStrictlyBetween(0.0, 1.0);
                                assertThat(status.progress().recordsPerSecond()).isPositive();
                                assertThat(status.progress().secondsLeft()).isPositive();
                            })));

            rig.publish("t", "from", "snapshot", "rows", Map.of("keys", RowsRig.ID));
            running.forEach(publisher -> publisher.reload(rig.config()));
            await().untilAsserted(() -> assertThat(List.of(served(ports.get(0)), served(ports.get(1)), stored(rig)))
                    .allSatisfy(statuses -> assertThat(statuses)
                            .map(FeedStatus::state, FeedStatus::progress)
                            .containsExactly(tuple(State.CURRENT, null), tuple(State.CURRENT, null))));
        }
    }

    @Test
    void aPauseShowsWithAndWithoutAPublisherAndOnceLeavesItOut() throws IOException {
        try (RowsRig rows = new RowsRig(folder)) {
            Rig rig = rows.rig;
            RandomTable table = rows.create("t");
            Publisher running = rig.start();
            rows.awaitAll(running, table, 0);
            rig.publish("t", "paused", true, "rows", Map.of("keys", RowsRig.ID));
            rows.create("unborn");
            rig.publish("unborn", "paused", true, "rows", Map.of());
            running.reload(rig.config());
            await().untilAsserted(() -> assertThat(running.statuses())
                    .map(FeedStatus::state)
                    .hasSizeGreaterThan(2)
                    .containsOnly(State.PAUSED));

            Instant committed = Files.getLastModifiedTime(new TestLog(table.root()).file(table.append(3)))
                    .toInstant();
            Instant cleanable = committed.truncatedTo(ChronoUnit.MILLIS).plus(Duration.ofDays(7));
            Consumer<List<FeedStatus>> arePaused = statuses -> {
                assertThat(statuses).map(FeedStatus::state).containsOnly(State.PAUSED);
                assertThat(statuses)
                        .filteredOn(status -> status.table().equals("s.d.t"))
                        .map(FeedStatus::lagVersions, status -> status.pause().cleanableFrom())
                        .containsExactly(tuple(1L, cleanable), tuple(1L, cleanable));
            };
            await().untilAsserted(() ->
                    assertThat(List.of(running.statuses(), stored(rig))).allSatisfy(arePaused));
            rig.stop(running);
            assertThat(stored(rig)).hasSize(4).satisfies(statuses -> arePaused.accept(List.copyOf(statuses)));

            rig.create("other");
            CatchUp once = rig.start().catchUp();
            CatchUp.Progress end = await().pollInSameThread().until(once::poll, CatchUp.Progress::isFinished);
            assertThat(end.paused()).containsExactly("s.d.t", "s.d.unborn");
            assertThat(end.failed()).isEmpty();
            assertThat(rig.lines("other")).isNotEmpty();
        }
    }

    private static List<FeedStatus> stored(Rig rig) {
        try (PublisherAdmin operator = new PublisherAdmin(rig.config())) {
            return operator.overview().tables();
        }
    }

    private static List<FeedStatus> served(int port) throws IOException {
        try (InputStream body =
                URI.create("http://127.0.0.1:" + port + "/status").toURL().openStream()) {
            JsonNode status = Json.MAPPER.readTree(body);
            return Stream.of("tables", "tablesOfOthers")
                    .flatMap(list -> status.get(list).valueStream())
                    .map(table -> Json.MAPPER.treeToValue(table, FeedStatus.class))
                    .toList();
        }
    }
}
