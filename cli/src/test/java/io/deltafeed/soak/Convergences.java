package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.Config;
import io.deltafeed.log.Start;
import io.deltafeed.publisher.admin.Move;
import io.deltafeed.publisher.kafka.Cluster;
import io.deltafeed.publisher.rows.StoredCursors;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** A table that loses every other row unseen, and then goes to a snapshot in a topic that has them all. */
final class Convergences {
    private final Path folder;
    private final Deployment deployment;
    private final int keys;
    private final TestLog log;

    Convergences(Path folder, Deployment deployment, int keys) {
        this.folder = folder;
        this.deployment = deployment;
        this.keys = keys;
        this.log = TestLog.create(folder.resolve("t"));
        deployment.add("t", log.root(), Map.of("lines", false, "rows", Map.of("keys", "id", "partitions", 2)));
    }

    /** Publishes all rows. Then it keeps the even ids alone, and moves the rows to a snapshot. */
    void prepare() {
        log.commit(add("all.parquet", keys, id -> List.of((long) id, "old")));
        assertThat(deployment.publishWithHeap("256m", "--once").awaitExit()).matches(result -> result.status() == 0);
        log.commit(TestLog.remove("all.parquet"), add("even.parquet", keys / 2, id -> List.of(2L * id, "new")));
        deployment
                .admin()
                .prepare(new Move("t", Start.parse("snapshot"), Set.of(Part.ROWS)))
                .apply();
    }

    Map<String, Long> goal() {
        return Map.of("t", log.latestVersion());
    }

    /** Null until the snapshot has begun, and once it has ended. */
    Cursor cursorInSnapshot() {
        try (Cluster cluster = new Cluster(Config.load(folder.resolve("deltafeed.yaml")))) {
            return new StoredCursors(cluster)
                    .of("s.d.t")
                    .filter(cursor -> cursor.convergence() != null)
                    .orElse(null);
        }
    }

    /** Each even id was sent again once, each odd one was deleted once, and one event says that it is the last. */
    void audit() {
        byte[] steps = new byte[keys];
        long[] lastEvents = {0};
        deployment.read(deployment.rowsTopic("t"), record -> {
            int id = Integer.parseInt(
                    record.key(), "{\"id\":".length(), record.key().length() - 1, 10);
            char operation = record.value() == null
                    ? '-'
                    : record.value().charAt(record.value().indexOf("\"op\":") + "\"op\":\"".length());
            String history = id % 2 == 0 ? "cr" : "cd-";
            if (steps[id] == history.length() || history.charAt(steps[id]++) != operation) {
                throw new AssertionError("Out of turn: " + record);
            }
            lastEvents[0] += record.value() != null && record.value().contains("\"last\"") ? 1 : 0;
        });
        assertThat(IntStream.range(0, keys)
                        .filter(id -> steps[id] != 2 + id % 2)
                        .limit(10))
                .isEmpty();
        assertThat(lastEvents).containsExactly(1);
    }

    private String add(String name, int rows, BulkFile.Image image) {
        BulkFile file = BulkFile.ofInserts(log.root().resolve(name), BulkFile.ID_AND_DAY, rows, image);
        return TestLog.action(
                "add",
                Map.of(
                        "path",
                        name,
                        "partitionValues",
                        Map.of(),
                        "size",
                        file.bytes(),
                        "modificationTime",
                        0,
                        "dataChange",
                        true));
    }
}
