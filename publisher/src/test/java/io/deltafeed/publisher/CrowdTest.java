package io.deltafeed.publisher;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.Loopback;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A lake that is large enough for its starts to queue, its polls to slow down, and its status to be taken from its owners. */
@Tag("slow")
class CrowdTest {
    private static final int TABLES = 1100;
    private static final List<Integer> FRESH = List.of(300, 700, TABLES - 1);

    @Test
    void freshCommitsGoFirstAndNothingIsLostOrRepeated(@TempDir Path folder) throws IOException {
        try (Rig rig = new Rig(folder)) {
            String topic = rig.name + ".all";
            rig.publisher.putAll(Map.of("checkpointPartitions", 8, "port", Loopback.freePort()));
            List<TestLog> logs = new ArrayList<>();
            for (int i = 0; i < TABLES; i++) {
                logs.add(TestLog.create(folder.resolve("t" + i)));
                rig.publish("t" + i, "topic", topic, "rows", Map.of("topic", topic + ".rows"));
                Files.setLastModifiedTime(logs.get(i).file(0), FileTime.fromMillis(0));
            }
            FRESH.forEach(table -> commitNothing(logs.get(table)));

            Publisher running = rig.start();
            awaitCurrent(running, logs);
            List<String> keys =
                    rig.read(topic).stream().map(ConsumerRecord::key).toList();
            assertThat(keys).hasSize(2 * TABLES);
            assertThat(keys.stream().distinct()).hasSize(TABLES);
            assertThat(keys.subList(0, keys.size() / 4))
                    .containsAll(FRESH.stream().map(table -> "s.d.t" + table).toList());

            String listings = "deltafeed_storage_calls_total{kind=\"list\"";
            double before = rig.metric(listings);
            running.reload(rig.config());
            commitNothing(logs.get(0));
            awaitCurrent(running, logs);
            assertThat(rig.metric(listings) - before)
                    .as("a reload wakes no table that is current")
                    .isLessThan(TABLES);

            try (PublisherAdmin admin = new PublisherAdmin(rig.config())) {
                Rig.await()
                        .untilAsserted(() -> assertThat(admin.overview().tables())
                                .hasSize(2 * TABLES)
                                .allMatch(
                                        status -> status.state() == State.CURRENT && status.records() != null,
                                        "is as its owner reports it"));
                rig.stop(running);
                commitNothing(logs.get(1));
                assertThat(admin.overview().tables())
                        .filteredOn(status -> status.state() != State.CURRENT)
                        .extracting(FeedStatus::table)
                        .containsExactly("s.d.t1", "s.d.t1");
            }
            awaitCurrent(rig.start(), logs);
            assertThat(rig.read(topic)).hasSize(2 * TABLES);
        }
    }

    private static void commitNothing(TestLog log) {
        log.commit(TestLog.action("commitInfo", Map.of()));
    }

    private static void awaitCurrent(Publisher running, List<TestLog> logs) {
        Rig.await()
                .pollInterval(Duration.ofMillis(250))
                .untilAsserted(() -> assertThat(running.statuses())
                        .hasSize(2 * TABLES)
                        .allMatch(status -> status.state() == State.CURRENT
                                && status.version()
                                        == logs.get(Integer.parseInt(
                                                        status.table().substring("s.d.t".length())))
                                                .latestVersion()));
    }
}
