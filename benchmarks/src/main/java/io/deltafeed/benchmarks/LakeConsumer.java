package io.deltafeed.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.benchmarks.rig.Topic;
import io.deltafeed.benchmarks.workloads.OneRowLake;
import io.deltafeed.core.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads the lines and the rows of {@link OneRowLake} as they come, and fails at a record that is wrong, repeated or out of order. */
final class LakeConsumer implements AutoCloseable {
    private static final int LINES_OF_FIRST_VERSION = 3;

    private record Version(int table, int number) {}

    private final OneRowLake lake;
    private final AtomicIntegerArray lines;
    private final AtomicIntegerArray rows;
    private final Map<Version, CompletableFuture<Long>> awaited = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> readings;
    private volatile boolean isClosed;

    LakeConsumer(OneRowLake lake, Topic linesTopic, Topic rowsTopic) throws Exception {
        this.lake = lake;
        this.lines = new AtomicIntegerArray(lake.count());
        this.rows = new AtomicIntegerArray(lake.count());
        this.readings = List.of(read(linesTopic.tail(), this::takeLine), read(rowsTopic.tail(), this::takeRow));
    }

    /** Commits to the table, and gives the seconds until the row has arrived. */
    CompletableFuture<Double> timeCommit(int table) {
        CompletableFuture<Long> arrival = new CompletableFuture<>();
        awaited.put(new Version(table, lake.versionOf(table) + 1), arrival);
        lake.commit(table);
        long committedNanos = System.nanoTime();
        return arrival.thenApply(nanos -> (nanos - committedNanos) / 1e9);
    }

    /** Whether each table's first row has arrived. */
    boolean hasEveryTable() {
        return holdsForAll(table -> rows.get(table) > 0);
    }

    /** Whether all that has been committed has arrived. */
    boolean hasAll() {
        return holdsForAll(table -> rows.get(table) == lake.versionOf(table) + 1
                && lines.get(table) == lake.versionOf(table) + LINES_OF_FIRST_VERSION);
    }

    @Override
    public void close() {
        isClosed = true;
        threads.shutdown();
    }

    private boolean holdsForAll(IntPredicate holdsFor) {
        readings.stream().filter(Future::isDone).forEach(Threads::join);
        return IntStream.range(0, lake.count()).allMatch(holdsFor);
    }

    private Future<?> read(
            Consumer<byte[], byte[]> consumer, java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> taker) {
        return threads.submit(() -> {
            try (consumer) {
                while (!isClosed) {
                    consumer.poll(Duration.ofMillis(100)).forEach(taker);
                }
            }
        });
    }

    private void takeLine(ConsumerRecord<byte[], byte[]> record) {
        int table = numberOf(new String(record.key(), UTF_8));
        int before = lines.getAndIncrement(table);
        JsonNode line = JsonMapper.shared().readTree(record.value());
        require(
                before == 0
                        ? line.has("protocol")
                        : before == 1
                                ? line.has("metaData")
                                : line.at("/file/version").asInt(-1) == before - 2,
                table);
    }

    private void takeRow(ConsumerRecord<byte[], byte[]> record) {
        JsonNode event = JsonMapper.shared().readTree(record.value());
        int table = numberOf(event.at("/source/table").asString());
        int version = rows.getAndIncrement(table);
        require(
                event.at("/source/version").asInt() == version
                        && event.at("/after/id").asInt() == table,
                table);
        Optional.ofNullable(awaited.remove(new Version(table, version)))
                .ifPresent(arrival -> arrival.complete(System.nanoTime()));
    }

    private static int numberOf(String table) {
        return Integer.parseInt(table.substring(table.lastIndexOf('t') + 1));
    }

    private static void require(boolean isRight, int table) {
        if (!isRight) {
            throw new IllegalStateException(
                    "A record of " + OneRowLake.nameOf(table) + " is wrong, repeated or out of order");
        }
    }
}
