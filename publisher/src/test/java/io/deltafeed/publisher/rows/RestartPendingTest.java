package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.Loopback;
import io.deltafeed.config.Config;
import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestartPendingTest {
    private static final String GAUGE = "deltafeed_configuration_restart_pending";

    @Test
    void aNewNameChangesNothingWhileTheRestOfTheEditApplies(@TempDir Path folder) throws Exception {
        try (RowsRig rows = new RowsRig(folder)) {
            Rig rig = rows.rig;
            String newName = "renamed-" + rig.name;
            String spelledOut = newName + ".s.d.spelled.rows";
            rig.publisher.put("port", Loopback.freePort());
            Map<String, Object> publish = Map.of("lines", false, "rows", Map.of());
            rig.schema.put(
                    "discover",
                    Map.of(
                            "location",
                            "lake",
                            "defaults",
                            Map.of("keys", RowsRig.ID, "publish", Map.of("rows", Map.of()))));
            RandomTable listed = rows.create("listed");
            RandomTable found = new RandomTable(folder.resolve("lake/found"), 1);
            found.append(3);
            rows.create("spelled", "topic", spelledOut);
            Map<String, Object> entry = rig.publish("listed");
            entry.putAll(Map.of("keys", RowsRig.ID, "publish", publish));
            Config started = rig.config();
            Publisher running = rig.start();
            rows.awaitAll(running, listed, 0);
            rows.awaitAll(running, found, 0);
            rows.awaitVersion(running, "spelled", 1);
            assertThat(rig.metric(GAUGE)).isZero();

            RandomTable later = new RandomTable(folder.resolve("lake/later"), 2);
            later.append(3);
            rig.publisher.putAll(Map.of("name", newName, "checkpointPartitions", 3));
            entry.put("policy", Map.of("exclude", List.of("region")));
            running.reload(rig.config());
            rig.publisher.putAll(Map.of("name", rig.name, "checkpointPartitions", 1));
            listed.append(2);
            found.append(2);

            rows.awaitAll(running, found, 0);
            rows.awaitAll(running, later, 0);
            rows.awaitVersion(running, "listed", 2);
            await().untilAsserted(() -> assertThat(rows.records("listed"))
                    .map(record -> RowsRig.json(record.value()))
                    .filteredOn(event -> event.at("/source/version").asLong() == 2)
                    .isNotEmpty()
                    .noneMatch(event -> event.get("after").has("region")));
            await().untilAsserted(() -> assertThat(running.statuses())
                    .hasSize(8)
                    .extracting(FeedStatus::state)
                    .containsOnly(State.CURRENT));
            try (Admin kafka = rig.admin();
                    PublisherAdmin operator = new PublisherAdmin(started)) {
                assertThat(kafka.listTopics().names().get())
                        .filteredOn(topic -> topic.startsWith(newName + "."))
                        .containsExactly(spelledOut);
                await().untilAsserted(() -> assertThat(operator.overview().publishers())
                        .flatMap(publisher -> publisher.restartPending())
                        .containsExactly("publisher.checkpointPartitions", "publisher.name"));
            }
            assertThat(rig.metric(GAUGE)).isOne();

            running.reload(rig.config());
            assertThat(rig.metric(GAUGE)).isZero();
        }
    }

    @Test
    void keysThatWouldMeetInARunningTopicAreRefusedWhileANewNameWaits(@TempDir Path folder) throws Exception {
        try (RowsRig rows = new RowsRig(folder)) {
            Rig rig = rows.rig;
            RandomTable first = rows.create("first", "keys", RowsRig.ID);
            Publisher running = rig.start();
            rows.awaitAll(running, first, 0);

            rows.create("second", "keys", RowsRig.ID, "topic", rows.topic("first"));
            rows.create("third", "keys", RowsRig.ID, "topic", rig.name + ".shared");
            rows.create("fourth", "keys", RowsRig.ID, "topic", rig.name + ".shared");
            rig.publisher.put("name", "renamed-" + rig.name);
            running.reload(rig.config());

            await().untilAsserted(() -> assertThat(running.statuses())
                    .filteredOn(status -> status.problem() != null
                            && status.problem().message().contains("It shares the topic"))
                    .extracting(FeedStatus::table)
                    .contains("s.d.second", "s.d.third", "s.d.fourth"));
        }
    }
}
