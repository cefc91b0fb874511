package io.deltafeed.publisher.rows;

import static io.deltafeed.publisher.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.publisher.Rig;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.ManagedTable;
import io.deltafeed.testkit.RandomRow;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables of a catalog, into Kafka. */
class CatalogTest {
    @AutoClose
    final FakeCatalog catalog = new FakeCatalog();

    @TempDir
    Path folder;

    private RowsRig rows;
    private Rig rig;

    @BeforeEach
    void configure() {
        rows = new RowsRig(folder);
        rig = rows.rig;
        rig.top.put("unityCatalog", Map.of("url", catalog.url(), "checkIntervalSeconds", 1));
    }

    @AfterEach
    void stop() {
        rows.close();
    }

    private RandomTable write(String path, long seed, int changes) {
        RandomTable table = new RandomTable(folder.resolve(path), seed);
        IntStream.range(0, changes).forEach(i -> table.change(20));
        table.append(3);
        return table;
    }

    private void publishByName(String table, Object... settings) {
        rig.publish(table, settings).put("location", "uc://main.sales." + table);
    }

    @Test
    void commitsArePublishedOnceWhileTheyMoveFromStagedToPublished() throws IOException {
        RandomTable table = write("t", 1, 25);
        rig.publish("t");
        List<String> lines = withoutTimes(rig.changes("t", 0));
        ManagedTable managed = new ManagedTable(table.root(), catalog, "t");
        managed.registered().withPrimaryKey("id");
        publishByName("t", "rows", Map.of());
        Publisher running = rig.start();
        Random random = new Random(1);

        for (long version = 1; version <= table.latestVersion(); version++) {
            managed.addLoser(version);
            managed.ratifyUpTo(version).publishUpTo(version - random.nextInt(4));
            if (version % 5 == 0) {
                rows.awaitVersion(running, "t", version);
            }
        }

        rows.awaitAll(running, table, 0);
        managed.publishUpTo(table.latestVersion());
        rig.stop(running);
        assertThat(rig.once()).isEmpty();
        assertThat(withoutTimes(rig.lines("t"))).isEqualTo(lines);
        assertThat(rows.changes("t")).isEqualTo(RowsRig.changesOf(table, 0));
    }

    /** This table has no in-commit timestamps, which a real catalog-managed one must have. */
    private static List<String> withoutTimes(List<String> lines) {
        return lines.stream()
                .map(line -> line.replaceAll("\"timestamp\":\\d+", ""))
                .toList();
    }

    @Test
    void aVersionThatIsHalfPublishedGoesOnFromThePublishedFile() throws Exception {
        TestLog log = TestLog.create(folder.resolve("t"));
        log.commit(TestLog.add("first.parquet"), TestLog.add("second.parquet"));
        log.commit(IntStream.range(0, 40_000).mapToObj(i -> TestLog.add("part-" + i + ".parquet")));
        ManagedTable managed = new ManagedTable(log.root(), catalog, "t").ratifyUpTo(2);
        publishByName("t");
        AtomicBoolean hasMoved = new AtomicBoolean();
        // The catalog is asked at the start of each transaction. Once one has ended inside the version, the file moves.
        try (PublisherAdmin admin = new PublisherAdmin(rig.config())) {
            admin.table("t");
            catalog.fault = call -> {
                if (call.path().contains("/delta/v1/catalogs/")
                        && admin.checkpoints(Optional.of("t"))
                                .get("s.d.t")
                                .filter(at -> at.version() == 2 && at.position() != null)
                                .isPresent()
                        && !hasMoved.getAndSet(true)) {
                    managed.publishUpTo(2);
                }
                return null;
            };
            assertThat(rig.once()).isEmpty();
        }

        assertThat(hasMoved).isTrue();
        assertThat(rig.lines("t"))
                .map(line -> RowsRig.json(line).at("/file/id").asString(""))
                .filteredOn(id -> !id.isEmpty())
                .hasSize(40_002)
                .doesNotHaveDuplicates();
    }

    @Test
    void whileTheCatalogIsAwayItsTablesRetryAndOthersGoOn() {
        RandomTable named = write("named", 1, 3);
        catalog.register("named", named.root()).withPrimaryKey("id");
        publishByName("named", "rows", Map.of());
        RandomTable plain = rows.create("plain");
        assertThat(rig.once()).isEmpty();
        named.append(2);
        plain.append(2);
        catalog.fault = call -> new FakeCatalog.Reply(503, "");

        Publisher running = rig.start();

        rows.awaitAll(running, plain, 0);
        assertThat(rig.awaitState(running, "named", State.RETRYING).problem().code())
                .isEqualTo("CATALOG_UNAVAILABLE");
        await().until(() -> RowsRig.status(running, "named")
                .filter(status -> status.state() == State.RETRYING)
                .isPresent());
        catalog.fault = call -> null;
        rows.awaitAll(running, named, 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNameThatPointsAtAnotherTableStopsUntilItIsMoved(boolean isManaged) {
        RandomTable first = write("first/t", 1, 2);
        RandomTable second = write("second/t", 2, 6);
        Consumer<RandomTable> register = table -> {
            if (isManaged) {
                new ManagedTable(table.root(), catalog, "t").ratifyUpTo(table.latestVersion());
            } else {
                catalog.register("t", table.root());
            }
        };
        register.accept(first);
        publishByName("t", "rows", Map.of("keys", RowsRig.ID));
        Publisher running = rig.start();
        rows.awaitAll(running, first, 0);

        register.accept(second);

        await().untilAsserted(() -> assertThat(rig.awaitState(running, "t", State.STOPPED))
                .matches(status -> status.problem().code().equals("TABLE_REPLACED")
                        && Objects.equals(status.latestVersion(), second.latestVersion())));
        assertThat(rows.changes("t")).isEqualTo(RowsRig.changesOf(first, 0));
        rig.move("t", "snapshot");
        await().untilAsserted(() -> assertThat(rows.compacted("t").values())
                .map(event -> RandomRow.parse(event.get("after").toString()))
                .containsExactlyInAnyOrderElementsOf(second.rows().values()));
    }

    @Test
    void aSilentCatalogTakesNoThreadFromTheOtherTablesOfItsStore() {
        for (int i = 0; i < 20; i++) {
            new ManagedTable(TestLog.create(folder.resolve("managed" + i)).root(), catalog, "managed" + i);
        }
        rig.schema.put(
                "discover",
                Map.of(
                        "location",
                        "uc://main.sales",
                        "defaults",
                        Map.of("publish", Map.of("topic", rig.topic("all"), "urls", "location"))));
        TestLog plain = rig.create("plain");
        Publisher running = rig.start();
        await().until(() -> running.statuses().stream()
                        .filter(status -> status.state() == State.CURRENT)
                        .count()
                == 21);
        CompletableFuture<FakeCatalog.Reply> answer = new CompletableFuture<>();
        AtomicInteger held = new AtomicInteger();
        catalog.fault = call -> {
            held.incrementAndGet();
            return answer.join();
        };
        await().until(() -> held.get() >= 12);

        long version = plain.append(1);

        await().until(() ->
                Objects.equals(rig.awaitState(running, "plain", State.CURRENT).version(), version));
        // No call has timed out, so none has had to give up its thread.
        assertThat(running.statuses()).noneMatch(status -> status.state() == State.RETRYING);
        answer.complete(null);
    }

    @Test
    void onceFailsIfAListingDoesButPublishesTheRestFirst() {
        rig.create("listed");
        rig.schema.put("discover", Map.of("location", "uc://main.other", "defaults", Map.of("publish", Map.of())));

        assertThatThrownBy(rig::once).hasMessageContaining("The tables of uc://main.other cannot be listed");
        assertThat(rig.lines("listed")).isEqualTo(rig.changes("listed", 0));
    }
}
