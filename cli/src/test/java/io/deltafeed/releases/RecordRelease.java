package io.deltafeed.releases;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.cli.Commands;
import io.deltafeed.testkit.Archives;
import io.deltafeed.testkit.Releases;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TestParquet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.parquet.example.data.Group;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes what {@link ReleasesTest} holds later builds to. Its name keeps it out of the ordinary build. */
class RecordRelease {
    /** Enough for several batches, since the command stores its position between two. */
    private static final int ROWS = 3000;

    private static final String COLUMNS = "optional int64 id; optional binary day (STRING);";

    @TempDir
    Path folder;

    @Test
    void recordPositionFiles() throws IOException {
        Path release = Releases.beingRecorded();
        writeTable(folder.resolve("t"));
        Files.writeString(folder.resolve(Job.CONFIG), """
                shares:
                - name: s
                  schemas:
                  - name: d
                    tables:
                    - {name: plain, location: t}
                    - {name: keyed, location: t, keys: [id]}
                    - {name: guarded, location: t, keys: [id], policy: {mask: {day: hash}, hashKey: a-key, where: id > 9}}
                """);
        Archives.pack(folder, release.resolve(Job.TABLES));

        for (Job job : Job.ALL) {
            if (job.stop() == Job.Stop.AT_END) {
                assertThat(Commands.run(job.command(folder, "--to", job.from())).status())
                        .isZero();
            } else {
                Commands.runUntilInsideAVersion(job.position(folder), job.command(folder));
            }
            Files.copy(job.position(folder), job.position(release));
            Releases.writeLines(job.following(release), job.finish(folder));
        }
    }

    /** Version 1 adds files. Version 2 has change files, in which deletes, updates and inserts alternate by key. */
    private static void writeTable(Path root) {
        TestLog log = new TestLog(root);
        log.commit(TestLog.protocol(), TestLog.metadata("an-id", TestLog.FEED_ON));
        String first = data(root, "first.parquet", LongStream.range(0, ROWS).filter(id -> id % 3 != 2), "old");
        log.commit(first, data(root, "kept.parquet", LongStream.range(ROWS, 2 * ROWS), "old"));

        List<Consumer<Group>> changes = new ArrayList<>();
        for (long id = ROWS - 1; id >= 0; id--) {
            if (id % 3 != 2) {
                changes.add(change(id, "old", id % 3 == 0 ? "delete" : "update_preimage"));
            }
            if (id % 3 != 0) {
                changes.add(change(id, "new", id % 3 == 2 ? "insert" : "update_postimage"));
            }
        }
        log.commit(
                first.replace("{\"add\":", "{\"remove\":"),
                data(root, "second.parquet", LongStream.range(0, ROWS).filter(id -> id % 3 != 0), "new"),
                file(root, "cdc", "changes.parquet", COLUMNS + "optional binary _change_type (STRING);", changes));
    }

    private static String data(Path root, String name, LongStream ids, String day) {
        return file(root, "add", name, COLUMNS, ids.mapToObj(id -> row(id, day)).toList());
    }

    private static Consumer<Group> change(long id, String day, String type) {
        return row(id, day).andThen(row -> row.append("_change_type", type));
    }

    private static Consumer<Group> row(long id, String day) {
        return row -> row.append("id", id).append("day", day.repeat(100));
    }

    private static String file(Path root, String kind, String name, String columns, List<Consumer<Group>> rows) {
        long size = TestParquet.write(root.resolve(name), columns, settings -> {}, rows);
        return TestLog.action(
                kind,
                Map.of("path", name, "partitionValues", Map.of(), "size", size, "dataChange", kind.equals("add")));
    }
}
