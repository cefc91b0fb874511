package io.deltafeed.publisher.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.Publisher;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.RandomTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class AutoFeedRowsTest {
    @TempDir
    Path folder;

    @AutoClose
    RowsRig rows;

    @BeforeEach
    void create() {
        rows = new RowsRig(folder);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void rowsThatStoppedWithFeedOffGoOnAtAReloadWithEachTrueChangeOnce(boolean lines) {
        RandomTable table = new RandomTable(folder.resolve("t"), 1);
        Map<String, Object> settings = Map.of("keys", RowsRig.ID, "unchanged", "skip");
        table.append(30);
        table.rewriteAll();
        rows.rig.publish("t", "lines", lines, "rows", settings);
        Publisher running = rows.rig.start();
        rows.awaitAll(running, table, 0);

        table.toggleFeed();
        table.rewriteAll();
        table.change(5);
        table.toggleFeed();
        table.rewriteAll();
        assertThat(rows.awaitStop(running, "t", lines ? "wait for the table's lines" : "feed: auto")
                        .code())
                .isEqualTo("FEED_OFF");
        rows.rig.publish("t", "lines", lines, "feed", "auto", "rows", settings);
        running.reload(rows.rig.config());

        rows.awaitAll(running, table, 0);
        assertThat(rows.warnings()).doesNotContain("not whole", "POSITION_UNSAFE");
    }

    @Test
    void rowsThatWouldGainTheirIdsUnderAutoNeedAMove() {
        Corpus.unpack("row-tracking", folder);
        Map<String, Object> settings = Map.of("columns", List.of("id", "_row_id"));
        rows.rig.publish("row-tracking", "rows", settings);
        assertThat(rows.rig.once()).isEmpty();

        rows.rig.publish("row-tracking", "feed", "auto", "rows", settings);

        assertThat(rows.warnings()).contains("POSITION_UNSAFE", "what auto means for rows with _row_id");
    }
}
