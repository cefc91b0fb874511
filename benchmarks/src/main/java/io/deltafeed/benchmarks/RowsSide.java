package io.deltafeed.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.benchmarks.rig.Build;
import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Product;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.rig.Topic;
import io.deltafeed.benchmarks.workloads.RowsTable;
import io.deltafeed.testkit.ConnectWorker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;

/** One program that turns a table into row events, and what has been measured of it. */
final class RowsSide {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    final String name;
    final Samples rate;
    final Samples memory;
    final Samples launch;
    final Samples whole;
    final Samples rowLatency;
    final Samples lineLatency;

    private final Rig rig;
    private final RowsTable table;
    private final Program program;
    private final boolean sendsLines;
    private final SplittableRandom random = new SplittableRandom(6);

    private interface Program {
        Child start(Path table, Topic rows, Topic lines) throws Exception;
    }

    private RowsSide(String name, Rig rig, RowsTable table, boolean sendsLines, Program program) {
        this.name = name;
        this.rig = rig;
        this.table = table;
        this.sendsLines = sendsLines;
        this.program = program;
        this.rate = new Samples("%s, %,d records".formatted(name, table.backlogRecords()), "a second");
        this.memory = new Samples(name + ", peak resident memory", "MB");
        this.launch = new Samples(name + ", from launch to the first record", "s");
        this.whole = new Samples(name + ", from launch to the last record", "s");
        this.rowLatency = new Samples(name + ", from a commit to its row", "ms");
        this.lineLatency = new Samples(name + ", from a commit to its line", "ms");
    }

    static RowsSide deltafeed(Rig rig, Build build, RowsTable table) {
        return new RowsSide(build.name(), rig, table, true, (folder, rows, lines) -> {
            String publish = "topic: %s, rows: {topic: %s, keys: [id]}".formatted(lines.name(), rows.name());
            return new Product(rig, build)
                    .published("orders", folder.toString(), publish)
                    .publish();
        });
    }

    /** Without lines, and without waiting for later commits. */
    static RowsSide inForm(Rig rig, RowsTable table, Form form, String registryUrl) {
        return new RowsSide(
                form.label() + ", into Kafka",
                rig,
                table.backlogOnly(),
                false,
                (folder, rows, lines) -> new Product(rig)
                        .registry(registryUrl)
                        .table("orders", folder.toString(), form.settings(rows.name()))
                        .publish());
    }

    /** The publisher's rows alone, in that format. */
    static RowsSide publisher(Rig rig, RowsTable table, String format) {
        return new RowsSide(
                "the publisher, " + format,
                rig,
                table,
                false,
                (folder, rows, lines) -> new Product(rig)
                        .published(
                                "orders",
                                folder.toString(),
                                "lines: false, rows: {topic: %s, keys: [id], format: %s}"
                                        .formatted(rows.name(), format))
                        .publish());
    }

    /** The publisher's rows alone, of a copy of the table that is at that location already. */
    static RowsSide at(Rig rig, RowsTable table, String name, String location) {
        return new RowsSide(
                name,
                rig,
                table,
                false,
                (folder, rows, lines) -> new Product(rig)
                        .storage(rig.minio().endpoint())
                        .published(
                                "orders",
                                location,
                                "lines: false, rows: {topic: %s, keys: [id]}".formatted(rows.name()))
                        .publish());
    }

    /** Exactly once, with the producer's settings that the manual gives. Each of {@code more} is a property, as {@code name=value}. */
    static RowsSide connector(Rig rig, RowsTable table, String label, List<String> more) {
        return new RowsSide("the connector, " + label, rig, table, false, (folder, rows, lines) -> {
            Map<String, String> properties = new HashMap<>(Map.of(
                    "connector.class", ConnectWorker.CONNECTOR,
                    "location", folder.toString(),
                    "namespace", "bench.default",
                    "table", "orders",
                    "topic", rows.name(),
                    "keys", "id",
                    "exactly.once.support", "required",
                    "producer.override.batch.size", "262144",
                    "producer.override.linger.ms", "100",
                    "producer.override.compression.type", "lz4"));
            more.stream().map(property -> property.split("=", 2)).forEach(pair -> properties.put(pair[0], pair[1]));
            return rig.connector(properties);
        });
    }

    static RowsSide spark(Rig rig, RowsTable table) {
        String workload = table.insertsOnly() ? "inserts" : "updates";
        return new RowsSide(
                "Spark",
                rig,
                table,
                false,
                (folder, rows, lines) -> rig.python("spark_events", folder, rig.kafkaServers(), rows.name(), workload));
    }

    static RowsSide deltaRs(Rig rig, RowsTable table) {
        return new RowsSide(
                "delta-rs",
                rig,
                table,
                false,
                (folder, rows, lines) -> rig.python("delta_rs_events", folder, rig.kafkaServers(), rows.name()));
    }

    /** A new process sends the backlog and then, the first time, follows the later commits. Gives the backlog's records. */
    Fingerprint run(Fingerprint.Hash hash) throws Exception {
        RowsTable.Staged staged = table.stage(rig);
        int laterCommits = rate.count() == 0 ? table.laterCommits() : 0;
        try (Topic rows = rig.topic("rows");
                Topic lines = rig.topic("lines")) {
            long launchedMillis;
            try (Child process = program.start(staged.folder(), rows, lines)) {
                launchedMillis = process.launchedMillis();
                rows.await(table.backlogRecords(), process);
                follow(staged, laterCommits, rows, lines);
                memory.add(process.peakMegabytes());
            }
            Topic.Delivery backlog = rows.read(laterCommits == 0 ? Long.MAX_VALUE : table.backlogRecords(), hash);
            rate.add(backlog.perSecond());
            launch.add((backlog.firstMillis() - launchedMillis) / 1e3);
            whole.add((backlog.lastMillis() - launchedMillis) / 1e3);
            return backlog.records().requireCount(table.backlogRecords(), name);
        }
    }

    /** The same program, with nothing measured yet. */
    RowsSide again() {
        return new RowsSide(name, rig, table, sendsLines, program);
    }

    void print() {
        Stream.of(rate, memory, launch, whole, lineLatency, rowLatency)
                .filter(samples -> samples.count() > 0)
                .forEach(Samples::print);
    }

    private void follow(RowsTable.Staged staged, int commits, Topic rows, Topic lines) throws Exception {
        if (commits == 0) {
            return;
        }
        try (Consumer<byte[], byte[]> rowConsumer = rows.tail();
                Consumer<byte[], byte[]> lineConsumer = lines.tail()) {
            for (int version = table.backlogCommits(); version < table.backlogCommits() + commits; version++) {
                FutureTask<Long> row = arrival(rowConsumer, version);
                FutureTask<Long> line = sendsLines ? arrival(lineConsumer, version) : null;
                // Each side is idle when a commit comes, and at no fixed point of its polling.
                Thread.sleep(random.nextLong(200, 300));
                long committed = System.nanoTime();
                staged.commit(version);
                rowLatency.add(millisSince(committed, row));
                if (line != null) {
                    lineLatency.add(millisSince(committed, line));
                }
            }
        }
    }

    /** When the one record of a version reaches a consumer. */
    private FutureTask<Long> arrival(Consumer<byte[], byte[]> consumer, int version) {
        FutureTask<Long> arrival = new FutureTask<>(() -> {
            var records = consumer.poll(PATIENCE);
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (records.isEmpty() && System.nanoTime() < deadline) {
                records = consumer.poll(PATIENCE);
            }
            long arrived = System.nanoTime();
            String field = "\"version\":" + version + ",";
            if (records.count() != 1 || !new String(records.iterator().next().value(), UTF_8).contains(field)) {
                throw new IllegalStateException(name + " did not deliver just the record of version " + version);
            }
            return arrived;
        });
        new Thread(arrival).start();
        return arrival;
    }

    private static double millisSince(long startNanos, FutureTask<Long> arrival) throws Exception {
        return (arrival.get() - startNanos) / 1e6;
    }
}
