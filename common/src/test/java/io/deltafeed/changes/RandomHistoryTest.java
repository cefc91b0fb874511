package io.deltafeed.changes;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.actions.AddFile;
import io.deltafeed.core.Feed;
import io.deltafeed.core.LineFormat;
import io.deltafeed.core.Sequence;
import io.deltafeed.lines.Line.FileLine;
import io.deltafeed.log.Bound;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.DeltaTables;
import io.deltafeed.policy.PolicyConfig;
import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.runtime.Machine;
import io.deltafeed.storage.LocalTables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** How a range is cut, and how large the cache is, changes nothing. */
@ParameterizedClass(name = "seed {0}")
@MethodSource("seeds")
class RandomHistoryTest {
    private static final Capabilities CLIENT = new Capabilities(Set.of(LineFormat.DELTA), Set.of());

    @Parameter
    long seed;

    @TempDir
    Path folder;

    @AutoClose
    DeltaTables tables;

    Random random;
    RandomHistory history;
    DeltaTable table;

    static LongStream seeds() {
        return LongStream.range(0, 40);
    }

    @BeforeEach
    void write() {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        history = new RandomHistory(folder, random);
        tables = new DeltaTables(
                new HeapPlan(HeapPlan.forReading().work(), 1L << random.nextInt(24), 0), Machine.real());
        table = tables.open(LocalTables.at(folder));
    }

    private ChangeRange range(Feed feed, long start, long end) {
        SharedHistory shared = new SharedHistory(table, 0, PolicyConfig.NONE);
        return feed == Feed.CHANGES
                ? shared.changeFeed(
                        new ChangeFeedRequest(
                                new Bound.Version(start), Optional.of(new Bound.Version(end)), true, true),
                        CLIENT)
                : shared.dataChanges(
                        new DataChangesRequest(new Bound.Version(start), Optional.of(new Bound.Version(end)), true),
                        CLIENT);
    }

    @Test
    void anySplitOfARangeGivesTheSameFiles() {
        long latest = table.latestVersion();
        for (Feed feed : Feed.values()) {
            List<String> files = new ArrayList<>();
            long start = 0;
            while (start <= latest) {
                long end = random.nextLong(start, latest + 1);
                range(feed, start, end)
                        .lines()
                        .map(placed -> placed.line() instanceof FileLine line
                                ? line.version() + " " + line.file().path()
                                : null)
                        .forEach(files::add);
                start = end + 1;
            }
            assertThat(files).isEqualTo(feed == Feed.CHANGES ? history.changeFeed : history.dataChanges);
        }
    }

    @Test
    void resumingAtAnyLineGivesTheSameLines() {
        ChangeRange whole = range(Feed.FILES, 0, table.latestVersion());
        List<PlacedLine> expected = whole.lines().toList();
        List<PlacedLine> paged = new ArrayList<>();

        PlacedLine next = whole.lines().first();
        while (next != null) {
            int filesLeft = 1 + random.nextInt(expected.size() / 8 + 2);
            ChangeRange page =
                    new SharedHistory(table, 0, PolicyConfig.NONE).resume(whole.plan(), next.position(), filesLeft);
            assertThat(page.head()).isEqualTo(whole.head());
            try (Sequence<PlacedLine> lines = page.lines()) {
                for (next = lines.next(); next != null && filesLeft > 0; next = lines.next()) {
                    paged.add(next);
                    filesLeft -= next.line() instanceof FileLine ? 1 : 0;
                }
            }
        }

        assertThat(paged).isEqualTo(expected);
    }

    @Test
    void aSnapshotHoldsTheLiveFiles() {
        history.liveAt.forEach((version, live) -> {
            List<String> files =
                    table.snapshot(version).files().map(AddFile::path).toList();
            assertThat(files).hasSameSizeAs(live);
            assertThat(Set.copyOf(files)).isEqualTo(live);
        });
    }
}
