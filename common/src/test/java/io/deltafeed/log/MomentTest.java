package io.deltafeed.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.TableName;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.Stores;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MomentTest {
    @TempDir
    Path folder;

    @AutoClose
    final Stores stores = new Stores(StorageSettings.defaults());

    @AutoClose
    final DeltaTables tables = new DeltaTables();

    private DeltaTable open() {
        return tables.open(stores.table(new TableName("s", "d", "t"), folder.toString(), List.of()));
    }

    @Test
    void itsQuestionsShareOneListingAndNoOtherCallerDoes() {
        TestLog log = TestLog.create(folder);
        log.append(1);
        DeltaTable table = open();

        table.atOneMoment(() -> {
            assertThat(table.latestVersion()).isEqualTo(1);
            log.append(1);
            assertThat(table.earliestVersion()).isZero();
            Anchor.at(table, 1).requireIn(table);
            assertThat(stores.calls(StorageCall.LIST)).isEqualTo(1);

            assertThat(CompletableFuture.supplyAsync(table::latestVersion).join())
                    .isEqualTo(2);
            assertThat(table.latestVersion()).isEqualTo(1);
        });

        assertThat(table.latestVersion()).isEqualTo(2);
    }

    @Test
    void workThatItPreparesGoesOnWithItsListingOnAnotherThread() {
        TestLog log = TestLog.create(folder);
        DeltaTable table = open();
        List<Long> seen = new ArrayList<>();
        Runnable look = () -> seen.add(table.latestVersion());

        Runnable continuing = table.atOneMoment(() -> {
            look.run();
            return table.atThisMoment(look);
        });
        Runnable fresh = table.atThisMoment(look);
        log.append(1);
        CompletableFuture.runAsync(continuing).thenRun(fresh).join();

        assertThat(seen).containsExactly(0L, 0L, 1L);
    }

    @Test
    void aListingWithAGapIsMadeAgain() throws IOException {
        TestLog log = TestLog.create(folder);
        log.append(1);
        log.append(1);
        Path aside = Files.move(log.file(1), folder.resolve("aside"));
        DeltaTable table = open();

        List<Commit> commits = table.atOneMoment(() -> {
            assertThat(table.latestVersion()).isEqualTo(2);
            assertThat(aside.toFile().renameTo(log.file(1).toFile())).isTrue();
            return table.commits(0, 2).toList();
        });

        assertThat(commits).extracting(Commit::version).containsExactly(0L, 1L, 2L);
    }

    @Test
    void aLongLogIsReadWhole() {
        TestLog log = TestLog.create(folder);
        IntStream.range(0, 400).forEach(version -> log.append(1));
        DeltaTable table = open();

        assertThat(table.atOneMoment(
                        () -> table.commits(0, table.latestVersion()).toList()))
                .hasSize(401);
    }
}
