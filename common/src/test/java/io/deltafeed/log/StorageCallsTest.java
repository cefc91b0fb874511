package io.deltafeed.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.actions.FileAction;
import io.deltafeed.core.Feed;
import io.deltafeed.core.TableName;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Machine;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.Stores;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Object stores bill each call, and each takes tens of milliseconds. */
class StorageCallsTest {
    private static final int COMMITS = 300;

    @TempDir
    Path folder;

    @AutoClose
    final Stores stores = new Stores(StorageSettings.defaults());

    @AutoClose
    final DeltaTables tables = new DeltaTables();

    TestLog log;
    DeltaTable table;

    @BeforeEach
    void create() {
        log = TestLog.create(folder);
        while (log.latestVersion() < COMMITS) {
            log.append(2);
        }
        table = tables.open(stores.table(new TableName("a", "b", "c"), folder.toString(), List.of()));
    }

    private long callsOf(Runnable work) {
        long before =
                Arrays.stream(StorageCall.values()).mapToLong(stores::calls).sum();
        work.run();
        return Arrays.stream(StorageCall.values()).mapToLong(stores::calls).sum() - before;
    }

    @Test
    void theLatestVersionTakesTwoCallsAndThenOne() {
        assertThat(callsOf(table::latestVersion)).isEqualTo(2);
        assertThat(callsOf(table::latestVersion)).isEqualTo(1);
        log.append(1);
        assertThat(callsOf(() -> assertThat(table.latestVersion()).isEqualTo(COMMITS + 1)))
                .isEqualTo(1);
    }

    @Test
    void aRangeReadsEachCommitOnceAndThenOnlyLists() {
        Runnable read = () -> table.commits(0, COMMITS)
                .flatMap(commit -> commit.files(Feed.CHANGES))
                .toList();

        assertThat(callsOf(read)).isEqualTo(1 + COMMITS + 1);
        assertThat(callsOf(read)).isEqualTo(1);
    }

    @Test
    void theStateAfterANewCommitReadsThatCommitAlone() {
        DeltaTable small = new DeltaTables(new HeapPlan(HeapPlan.forReading().work(), 50_000, 0), Machine.real())
                .open(table.files());
        small.stateAt(COMMITS);
        long version = log.append(1);

        assertThat(callsOf(() -> small.stateAt(version))).isEqualTo(2);
    }

    @Test
    void aTimeIsLookedUpWithoutReadingTheLog() {
        table.stateAt(COMMITS);
        long millis = table.commit(150).timestampMillis();

        assertThat(callsOf(() -> table.firstVersionAtOrAfter(Instant.ofEpochMilli(millis))))
                .isLessThan(8);
    }

    @Test
    void aRewrittenCommitMissesTheCache() throws IOException {
        table.commit(5);
        Files.writeString(log.file(5), TestLog.add("rewritten.parquet"));

        assertThat(table.commit(5).files(Feed.CHANGES).toList())
                .extracting(FileAction::path)
                .containsExactly("rewritten.parquet");
    }

    @Test
    void aShorterTableInItsPlaceIsNoticed() throws IOException {
        table.latestVersion();
        for (long version = 3; version <= COMMITS; version++) {
            Files.delete(log.file(version));
        }
        Files.writeString(folder.resolve("_delta_log/_last_checkpoint"), "{\"version\":200}");

        assertThat(table.latestVersion()).isEqualTo(2);
    }
}
