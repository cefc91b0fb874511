package io.deltafeed.catalog;

import static io.deltafeed.catalog.Lakes.assertFails;
import static io.deltafeed.catalog.Lakes.await;
import static io.deltafeed.catalog.Lakes.events;
import static io.deltafeed.catalog.Lakes.log;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.actions.AddFile;
import io.deltafeed.changes.Capabilities;
import io.deltafeed.changes.ChangeFeedRequest;
import io.deltafeed.changes.ChangeRange;
import io.deltafeed.changes.DataChangesRequest;
import io.deltafeed.changes.PlacedLine;
import io.deltafeed.changes.SharedHistory;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.LineFormat;
import io.deltafeed.core.TableName;
import io.deltafeed.lines.LineEncoder;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.SnapshotPin;
import io.deltafeed.policy.PolicyConfig;
import io.deltafeed.rows.EventCursor;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.testkit.FakeCatalog;
import io.deltafeed.testkit.ManagedTable;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogManagedTest {
    private static final int LATEST = ManagedTable.LATEST_VERSION;
    private static final Capabilities CLIENT =
            new Capabilities(Set.of(LineFormat.DELTA), Set.of("deletionVectors", "columnMapping"));

    @AutoClose
    final Lakes lakes = new Lakes();

    @TempDir
    Path folder;

    private ManagedTable managed(String name) {
        return new ManagedTable(ManagedTable.unpack(folder.resolve(name)), lakes.catalog, name);
    }

    /** The lines of both change queries, the snapshot's files, the rows, and each commit's identity and time. */
    private List<Object> everything(DeltaTable table) {
        TableConfig config =
                lakes.config("tables: [{name: t, location: /t}]").tables().get(0);
        LineEncoder encoder = LineEncoder.locating(config, table.files(), LineFormat.DELTA);
        SharedHistory history = new SharedHistory(table, 0, PolicyConfig.NONE);
        Bound.Version start = new Bound.Version(0);
        List<Object> all = new ArrayList<>();
        for (ChangeRange range : List.of(
                history.changeFeed(new ChangeFeedRequest(start, Optional.empty(), true, true), CLIENT),
                history.dataChanges(new DataChangesRequest(start, Optional.empty(), true), CLIENT))) {
            range.lines()
                    .map(PlacedLine::line)
                    .after(range.head())
                    .forEach(line -> all.add(new String(encoder.encode(line), UTF_8)
                            .replace(table.files().root().path(), "")));
        }
        long latest = table.latestVersion();
        all.add(table.snapshot(latest).files().map(AddFile::path).toList());
        all.add(events(table));
        all.add(events(table, StreamPosition.snapshotOf(table, latest)));
        table.commits(1, latest)
                .forEach(commit -> all.add(List.of(
                        commit.digest(),
                        commit.timestampMillis(),
                        table.firstVersionAtOrAfter(Instant.ofEpochMilli(commit.timestampMillis())))));
        return all;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theChangesAreTheSameWhetherTheLastCommitsAreStagedOrPublished(boolean newer) throws IOException {
        lakes.catalog.hasDeltaApi = newer;
        lakes.catalog.olderCommitsPerPage = 2;
        Path ordinary = ManagedTable.unpackUnmanaged(folder.resolve("ordinary"));
        for (int latest = LATEST; latest > 0; latest--) {
            List<Object> expected = everything(lakes.openFolder(ordinary));
            ManagedTable table = managed("up_to_" + latest).ratifyUpTo(latest);
            table.addLoser(latest);
            table.addLoser(latest + 1);
            DeltaTable log = lakes.open("up_to_" + latest);
            Set<SnapshotPin> pins = new HashSet<>();
            for (int published = 0; published <= latest; published++) {
                table.publishUpTo(published);
                assertThat(everything(log))
                        .as("published up to %d of %d", published, latest)
                        .isEqualTo(expected);
                pins.add(log.snapshot(latest).pin());
            }
            assertThat(pins).hasSize(1);
            Files.delete(new TestLog(ordinary).file(latest));
        }
    }

    /** The operations, predicates and statistics in Spark's log say the same. */
    @Test
    void theRowsAreThoseThatSparkWrote() {
        managed("orders").ratifyUpTo(LATEST);

        assertThat(events(lakes.open("orders")))
                .map(Json.MAPPER::readTree)
                .map(event ->
                        event.at("/source/version") + " " + event.get("op").asString() + " "
                                + event.get(event.get("after").isNull() ? "before" : "after"))
                .containsExactly(
                        "1 c {\"id\":1,\"status\":\"new\"}",
                        "1 c {\"id\":2,\"status\":\"new\"}",
                        "1 c {\"id\":3,\"status\":\"new\"}",
                        "2 u {\"id\":1,\"status\":\"paid\"}",
                        "3 d {\"id\":2,\"status\":\"new\"}",
                        "5 c {\"id\":4,\"status\":\"new\",\"note\":\"x\"}");
    }

    @Test
    void theCatalogsCopyWinsAndNothingBeyondItsVersionCounts() throws IOException {
        ManagedTable table = managed("orders").ratifyUpTo(2);
        List<Object> expected = everything(lakes.open("orders"));
        for (long version = 2; version <= 3; version++) {
            Files.writeString(table.published(version), TestLog.add("stray.parquet"));
        }
        Files.writeString(table.published(3).resolveSibling("00000000000000000003.checkpoint.parquet"), "stray");
        Files.writeString(table.published(3).resolveSibling("_last_checkpoint"), "{\"version\": 3}");

        assertThat(everything(lakes.open("orders"))).isEqualTo(expected);
    }

    @Test
    void aCommitThatIsPublishedBetweenTheCatalogsAnswerAndItsReadingIsFound() {
        ManagedTable table = managed("orders").ratifyUpTo(LATEST);
        FakeCatalog.Commits outdated = table.registered().commits;
        List<Object> expected = everything(lakes.open("orders"));

        table.publishUpTo(LATEST).registered().commits = outdated;

        try (Lake withoutCache = new Lake(new HeapPlan(HeapPlan.forReading().work(), 0, 0))) {
            assertThat(everything(
                            log(withoutCache.read(lakes.config("discover: {location: 'uc://main.sales'}")), "orders")))
                    .isEqualTo(expected);
        }
    }

    @Test
    void aPositionInsideAVersionOrASnapshotOutlastsPublishing() {
        ManagedTable table = managed("orders").ratifyUpTo(LATEST);
        DeltaTable log = lakes.open("orders");
        RowOptions options = RowOptions.of(new TableName("s", "d", "t")).withKeys(List.of("id"));
        Map<StreamPosition, List<String>> rests = new HashMap<>();
        for (StreamPosition start : List.of(StreamPosition.before(log, 1), StreamPosition.snapshotOf(log, LATEST))) {
            try (EventCursor cursor = new EventCursor(RowStream.open(log, options, start, LATEST), start)) {
                await().until(() -> cursor.await(Duration.ofSeconds(1)));
                cursor.take();
                List<String> all = events(log, start);
                rests.put(cursor.position(), all.subList(1, all.size()));
            }
        }

        table.publishUpTo(LATEST);

        assertThat(rests.keySet()).allMatch(position -> position.inVersion() != null);
        assertThat(rests)
                .hasSize(2)
                .allSatisfy((position, rest) -> assertThat(events(lakes.open("orders"), position))
                        .isNotEmpty()
                        .isEqualTo(rest));
    }

    @Test
    void aRatifiedCommitThatIsGoneOrCutIsNamed() throws IOException {
        ManagedTable table = managed("orders").ratifyUpTo(3);
        DeltaTable log = lakes.open("orders");
        Path second = table.stagedFile(2).orElseThrow();
        Files.write(second, Files.readAllLines(second).subList(0, 1));
        Files.delete(table.stagedFile(3).orElseThrow());

        assertFails(ErrorCode.FILE_CHANGED, () -> log.commit(2));
        assertFails(ErrorCode.COMMIT_MISSING, () -> log.commit(3)).contains("neither in _staged_commits nor published");
        table.registered().commits = new FakeCatalog.Commits(3, List.of());
        assertFails(ErrorCode.COMMIT_MISSING, log::head).contains("has ratified version 3");
        table.registered().commits =
                new FakeCatalog.Commits(1, List.of(new FakeCatalog.Staged(1, "../../../other.json", 1, 1)));
        assertFails(ErrorCode.CATALOG_DENIED, log::head);
    }

    @Test
    void withoutItsCatalogItIsRefusedEvenWhereBothShareACache() {
        managed("orders").ratifyUpTo(LATEST).publishUpTo(LATEST);
        everything(lakes.open("orders"));
        DeltaTable direct = lakes.openFolder(folder.resolve("orders/catalog-managed"));

        assertFails(ErrorCode.UNKNOWN_READER_FEATURE, () -> events(direct))
                .contains("catalogManaged", "uc://catalog.schema.table");
    }
}
