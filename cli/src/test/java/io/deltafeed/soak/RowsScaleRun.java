package io.deltafeed.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.core.Json;
import io.deltafeed.publisher.admin.TopicTail;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.RandomTable;
import io.deltafeed.testkit.TestLog;
import io.deltafeed.testkit.TestParquet;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * One huge version goes through a heap of 256 MiB while a small table keeps changing. Linux only. Its name keeps it out
 * of the ordinary build; docs/guarantees.md has its command.
 */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class RowsScaleRun {
    private static final String COLUMNS = "optional int64 id; optional binary day (STRING);";
    private static final long ROW_GROUP_BYTES = 300 << 20;

    @TempDir
    Path folder;

    @Test
    void anUpdateOfTenMillionRows() {
        int rows = 10_000_000;
        // All pre-images, then all post-images in another order, so that pairing has to sort.
        long size = write(COLUMNS + "optional binary _change_type (STRING);", 2 * rows, (row, i) -> {
            long id = i < rows ? i : i * 7_919L % rows;
            row.append("id", id)
                    .append("day", (i < rows ? "old " : "new ") + id)
                    .append("_change_type", i < rows ? "update_preimage" : "update_postimage");
        });

        publish("cdc", size, rows, (id, event) -> {
            assertThat(event.at("/before/day").asString()).isEqualTo("old " + id);
            assertThat(event.at("/after/day").asString()).isEqualTo("new " + id);
        });
    }

    @Test
    void aDataFileOfAGigabyte() {
        int rows = 1_000_000;
        long size = write(COLUMNS, rows, (row, i) -> row.append("id", (long) i).append("day", noise(i)));
        assertThat(size).isGreaterThan(1 << 30);

        publish(
                "add",
                size,
                rows,
                (id, event) -> assertThat(event.at("/after/day").asString()).isEqualTo(noise(id)));
    }

    private long write(String fields, int count, ObjIntConsumer<Group> fill) {
        List<Consumer<Group>> rows = new AbstractList<>() {
            @Override
            public Consumer<Group> get(int index) {
                return row -> fill.accept(row, index);
            }

            @Override
            public int size() {
                return count;
            }
        };
        return TestParquet.write(
                folder.resolve("huge/file.parquet"),
                fields,
                settings -> settings.withCompressionCodec(CompressionCodecName.SNAPPY)
                        .withRowGroupSize(ROW_GROUP_BYTES),
                rows);
    }

    private void publish(String action, long fileSize, int rows, BiConsumer<Integer, JsonNode> check) {
        TestLog huge = TestLog.create(folder.resolve("huge"));
        RandomTable small = new RandomTable(folder.resolve("small"), 1);
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            deployment.add("huge", huge.root(), LiveTable.KEYED_ROWS);
            deployment.add("small", small.root(), LiveTable.KEYED_ROWS);
            deployment.save("");
            DeltafeedProcess publisher = deployment.publishWithHeap("256m");
            deployment.awaitVersions(Map.of("huge", 0L, "small", small.append(1)));

            long began = System.nanoTime();
            huge.commit(TestLog.action(
                    action,
                    Map.of(
                            "path",
                            "file.parquet",
                            "partitionValues",
                            Map.of(),
                            "size",
                            fileSize,
                            "modificationTime",
                            0,
                            "dataChange",
                            action.equals("add"))));
            LongSummaryStatistics waits = keepChanging(small, deployment, publisher);
            System.out.printf(
                    "%,d events from a file of %,d MB: %.0f s, %s%n  The small table's %d commits took %.0f ms on average, %d at most%n",
                    rows,
                    fileSize / 1_000_000,
                    (System.nanoTime() - began) / 1e9,
                    publisher.usage(),
                    waits.getCount(),
                    waits.getAverage(),
                    waits.getMax());

            BitSet seen = new BitSet(rows);
            deployment.read(deployment.rowsTopic("huge"), record -> {
                int id = Json.MAPPER.readTree(record.key()).required("id").asInt();
                assertThat(seen.get(id)).as("repeated").isFalse();
                seen.set(id);
                check.accept(id, Json.MAPPER.readTree(record.value()));
            });
            assertThat(seen.cardinality()).isEqualTo(rows);
            assertThat(RowAudit.of(small, deployment, "small")).matches(Audit::isExact);
        }
    }

    /** Until the huge table is published. Gives the milliseconds from each commit to its event. */
    private static LongSummaryStatistics keepChanging(
            RandomTable small, Deployment deployment, DeltafeedProcess publisher) {
        LongSummaryStatistics waits = new LongSummaryStatistics();
        try (TopicTail tail = deployment.admin().tail(deployment.rowsTopic("small"), true)) {
            tail.skipToEnd();
            while (!deployment.hasReached(Map.of("huge", 1L))) {
                small.append(1);
                long committed = System.nanoTime();
                while (tail.poll().isEmpty()) {
                    assertThat(publisher.isAlive()).as(publisher::toString).isTrue();
                }
                waits.accept(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - committed));
            }
        }
        return waits;
    }

    private static String noise(int seed) {
        byte[] bytes = new byte[810];
        new SplittableRandom(seed).nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }
}
