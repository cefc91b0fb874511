package io.deltafeed.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.config.Config;
import io.deltafeed.config.PublisherConfig;
import io.deltafeed.publisher.admin.Forecast;
import io.deltafeed.publisher.rows.RowTopics;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.Mirror;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.ReleasedJar;
import io.deltafeed.testkit.ShiftingTable;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A released jar is killed in the middle of a version, and this build finishes that version. Its name keeps it out of
 * the ordinary build; docs/contributing.md has its command.
 */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class UpgradeRun {
    private static final String RELEASE = System.getProperty("release", "2d26edb");
    private static final int ROWS = 200_000;

    @TempDir
    Path folder;

    @AutoClose
    private EmbeddedBroker broker;

    private Deployment deployment;
    private PublisherConfig publisher;

    @BeforeEach
    void start() {
        broker = EmbeddedBroker.start(folder.resolve("kafka"));
        deployment = new Deployment(folder, broker);
    }

    @AfterEach
    void stop() {
        deployment.close();
    }

    @Test
    void lines() throws Exception {
        TestLog log = TestLog.create(folder.resolve("t"));
        log.append(300_000);
        deployment.add("t", log.root(), Map.of());

        killTheReleaseWhile(() -> {
            Checkpoint at = deployment.checkpoint("t");
            return at != null && at.position() != null;
        });

        finish(log.append(1));
    }

    @Test
    void rowsOfAnUnpairedVersion() throws Exception {
        RandomTable table = new RandomTable(folder.resolve("t"), 1);

        upgradeInside(table, table.append(ROWS), "earliest", false);
    }

    @Test
    void rowsOfASnapshot() throws Exception {
        RandomTable table = new RandomTable(folder.resolve("t"), 1);

        upgradeInside(table, table.append(ROWS), "snapshot", false);
    }

    @Test
    void rowsOfAPairedVersion() throws Exception {
        RandomTable table = new RandomTable(folder.resolve("t"), 1);
        long updates = 0;
        while (updates < ROWS / 4) {
            table.append(Math.max(1, ROWS - table.rows().size()));
            updates = table.changesAt(table.change(10)).stream()
                    .filter(change -> change.before() != null && change.after() != null)
                    .count();
        }

        upgradeInside(table, table.latestVersion(), "earliest", true);
    }

    @Test
    void whatTheReleaseLeftWrongIsForecastAndThenHeals() throws Exception {
        Map<String, ShiftingTable> tables = new TreeMap<>();
        for (String name : List.of("late", "late-keyless", "renamed", "sound")) {
            ShiftingTable table = new ShiftingTable(folder.resolve(name), 1, !name.startsWith("late"));
            table.append(5);
            table.setFeed(true);
            table.append(1);
            tables.put(name, table);
            deployment.add(
                    name,
                    table.root(),
                    Map.of(
                            "rows",
                            Map.of(
                                    "keys",
                                    name.endsWith("keyless") ? List.of() : List.of("id"),
                                    "format",
                                    "connect-json")));
        }
        tables.get("renamed").rename("note", "remark");
        deployment.save("");
        assertThat(DeltafeedProcess.in(folder)
                        .jar(ReleasedJar.of(RELEASE))
                        .run("publish", "--once")
                        .status())
                .isZero();

        Map<String, Forecast> forecasts = deployment.admin().forecasts();
        assertThat(forecasts.values()).allMatch(forecast -> forecast.stops().isEmpty());
        assertThat(forecasts.keySet())
                .filteredOn(table -> forecasts.get(table).toString().contains("heals by itself"))
                .containsExactly("s.d.late", "s.d.renamed");
        assertThat(deployment.publish("--once").awaitExit().status()).isZero();

        tables.forEach((name, table) -> {
            Mirror mirror = new Mirror();
            deployment.read(deployment.rowsTopic(name), record -> mirror.apply(record.key(), record.value()));
            assertThat(mirror.equalsTable(
                            name.endsWith("keyless") ? table.rows().subList(5, 6) : table.rows()))
                    .as("%s: %s", name, mirror)
                    .isTrue();
        });
        assertThat(deployment.admin().overview().tables())
                .filteredOn(status -> status.gap() != null)
                .extracting(FeedStatus::table)
                .containsExactly("s.d.late-keyless");
    }

    private void upgradeInside(RandomTable table, long version, String from, boolean byKey) throws Exception {
        deployment.add("t", table.root(), Map.of("from", from, "rows", Map.of("keys", List.of("id"))));

        killTheReleaseWhile(() -> {
            Cursor at = cursor();
            return at != null
                    && at.anchor().version() == version
                    && at.position() != null
                    && at.position().byKey() == byKey
                    && at.position().group() + at.position().offset() > 0;
        });
        System.out.println("Killed at " + cursor().position());

        long latest = table.change(10);
        if (from.equals("snapshot")) {
            // A snapshot's lines are not those of /changes.
            deployment.publish();
            deployment.awaitVersions(Map.of("t", latest));
        } else {
            finish(latest);
        }
        assertThat(RowAudit.of(table, deployment, "t")).matches(Audit::isExact);
    }

    private void killTheReleaseWhile(BooleanSupplier insideTheVersion) throws Exception {
        publisher = Config.load(deployment.save("")).publisher();
        try (DeltafeedProcess released =
                DeltafeedProcess.in(folder).jar(ReleasedJar.of(RELEASE)).start("publish")) {
            Deployment.await().ignoreExceptions().until(insideTheVersion::getAsBoolean);
            released.kill();
        }
        assertThat(insideTheVersion.getAsBoolean()).as("killed in time").isTrue();
    }

    private void finish(long version) throws Exception {
        deployment.publish();
        deployment.awaitVersions(Map.of("t", version));
        assertThat(deployment.audit("t")).matches(Audit::isExact);
    }

    private Cursor cursor() {
        Map<String, String> stored = new HashMap<>();
        deployment.read(
                new RowTopics(publisher.name(), publisher.checkpointPartitions()).cursors(),
                record -> stored.put(record.key(), record.value()));
        return stored.containsKey("s.d.t") ? Cursor.fromJson(stored.get("s.d.t").getBytes(UTF_8)) : null;
    }
}
