package io.deltafeed.benchmarks;

import io.deltafeed.benchmarks.rig.Build;
import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Http;
import io.deltafeed.benchmarks.rig.Product;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.rig.Topic;
import io.deltafeed.benchmarks.workloads.OneRowLake;
import io.deltafeed.broker.Loopback;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Takes ten thousand discovered tables through a first start, an idle minute, a reload and a restart, and with several
 * publishers through a takeover. One table commits each second, and a quiet one every few seconds.
 */
final class ManyTablesMeasure implements AutoCloseable {
    private static final int TABLES = 10_000;
    private static final int BUSY_TABLE = 0;
    private static final int BUSY_COMMITS_FOR_ONE_QUIET = 3;
    private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration STATUS_INTERVAL = Duration.ofSeconds(2);
    private static final Duration SETTLING = Duration.ofSeconds(30);
    private static final Duration IDLE = Duration.ofMinutes(1);
    private static final Duration STEADY = Duration.ofSeconds(10);
    private static final Target WITHIN_TWO_SECONDS = Target.atMost(2, 2);

    private record Running(Child process, int statusPort) {}

    private interface Phase {
        void run() throws Exception;
    }

    private final Rig rig;
    private final OneRowLake lake;
    private final Topic lines;
    private final Topic rows;
    private final LakeConsumer consumer;
    private final Product product;
    private final List<Running> publishers = new ArrayList<>();
    private int quietTable = BUSY_TABLE;

    private ManyTablesMeasure(Rig rig, OneRowLake lake, Product product) throws Exception {
        this.rig = rig;
        this.lake = lake;
        rig.warmUpForSmallTransactions();
        this.lines = rig.topic("lake");
        this.rows = rig.topic("lake-rows");
        this.consumer = new LakeConsumer(lake, lines, rows);
        this.product = product.discovered(
                lake.location(), "publish: {topic: %s, rows: {topic: %s}}".formatted(lines.name(), rows.name()));
    }

    static void onDisk(Rig rig, int publishers) throws Exception {
        try (var measure = new ManyTablesMeasure(rig, OneRowLake.onDisk(rig, TABLES), new Product(rig))) {
            measure.run(publishers);
        }
    }

    static void onMinio(Rig rig, int publishers) throws Exception {
        Product product = new Product(rig).storage(rig.minio().endpoint());
        try (var measure = new ManyTablesMeasure(rig, OneRowLake.onMinio(rig, TABLES), product)) {
            measure.run(publishers);
        }
    }

    @Override
    public void close() {
        try (lines;
                rows;
                consumer) {
            stopAll();
        }
    }

    private void run(int count) throws Exception {
        start("first start", count, Target.atMost(120, 120));
        idle();
        timeStatus();
        // After the idle minute, the busy table is a quiet one until its first commit has been found.
        publishers.get(0).process().await(consumer.timeCommit(BUSY_TABLE)::isDone);
        judgeCommitsDuring("nothing else", () -> Thread.sleep(STEADY.toMillis()));
        judgeCommitsDuring("a reload", () -> {
            product.table("listed", lake.location() + "-absent", "historyShared: true")
                    .save();
            Thread.sleep(STEADY.toMillis());
        });
        if (count > 1) {
            Child ended = publishers.remove(count - 1).process();
            ended.kill();
            long killedMillis = System.currentTimeMillis();
            whileCommitting("a takeover", () -> {
                awaitCurrent();
                Samples.print("takeover, from the kill until all are current", secondsSince(killedMillis), "s");
            });
        }
        Samples.print(
                "peak resident memory of one publisher",
                publishers.get(0).process().peakMegabytes(),
                "MB");
        stopAll();
        start("restart", count, Target.atMost(30, 30));
    }

    /** Commits are timed once the busy table has caught up, since nothing is sent before a process has found its tables and joined its groups. */
    private void start(String label, int count, Target target) throws Exception {
        long launchedMillis = System.currentTimeMillis();
        for (int i = 0; i < count; i++) {
            int port = Loopback.freePort();
            publishers.add(new Running(product.publish("--port", port), port));
        }
        Running first = publishers.get(0);
        CompletableFuture<Double> firstCommit = consumer.timeCommit(BUSY_TABLE);
        first.process().await(() -> {
            lake.commit(BUSY_TABLE);
            return firstCommit
                    .thenApply(seconds -> true)
                    .completeOnTimeout(false, COMMIT_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        });
        first.process().await(consumer.timeCommit(BUSY_TABLE)::isDone);
        Samples.print(label + ", until the busy table has caught up", secondsSince(launchedMillis), "s");
        judgeCommitsDuring("the " + label, () -> {
            first.process().await(consumer::hasEveryTable);
            awaitCurrent();
            target.print(label + ", seconds until all are current", secondsSince(launchedMillis));
            Samples.print("  processor time", cpuSeconds(), "s");
        });
    }

    private void idle() throws InterruptedException {
        Thread.sleep(SETTLING.toMillis());
        double before = cpuSeconds();
        Thread.sleep(IDLE.toMillis());
        Target.atMost(15, 15)
                .print(
                        "idle, % of a core for each publisher",
                        100 * (cpuSeconds() - before) / (double) IDLE.toSeconds() / publishers.size());
    }

    private void timeStatus() throws Exception {
        for (String route : List.of("page.json", "status", "metrics")) {
            Samples seconds = new Samples("/" + route, "s");
            for (int i = 0; i < 3; i++) {
                seconds.add(Http.time(url(publishers.get(0), route)).seconds());
            }
            WITHIN_TWO_SECONDS.print("/" + route + ", seconds, the slowest of three", seconds.quantile(1));
        }
        try (Child status = rig.deltafeed(Build.CURRENT, "status", product.save(), "")) {
            status.result();
            WITHIN_TWO_SECONDS.print("deltafeed status, seconds", secondsSince(status.launchedMillis()));
        }
    }

    private void judgeCommitsDuring(String label, Phase phase) throws Exception {
        WITHIN_TWO_SECONDS.print("the slowest commit during " + label + ", seconds", whileCommitting(label, phase));
    }

    /** Times commits during the phase, and then waits until the consumer has exactly what the lake has. Returns the longest time. */
    private double whileCommitting(String label, Phase phase) throws Exception {
        Samples busy = new Samples("  the busy table's commit, during " + label, "s");
        Samples quiet = new Samples("  a quiet table's commit, during " + label, "s");
        AtomicInteger commits = new AtomicInteger();
        ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
        Future<?> writing = writer.scheduleAtFixedRate(
                () -> {
                    var unused = consumer.timeCommit(BUSY_TABLE).thenAccept(busy::add);
                    if (commits.getAndIncrement() % BUSY_COMMITS_FOR_ONE_QUIET == 0) {
                        quietTable = 1 + quietTable % (OneRowLake.CHANGING - 1);
                        unused = consumer.timeCommit(quietTable).thenAccept(quiet::add);
                    }
                },
                0,
                COMMIT_INTERVAL.toMillis(),
                TimeUnit.MILLISECONDS);
        try {
            phase.run();
            if (writing.isDone()) {
                writing.get();
            }
        } finally {
            writer.shutdown();
        }
        writer.awaitTermination(1, TimeUnit.MINUTES);
        publishers.get(0).process().await(consumer::hasAll);
        busy.print();
        quiet.print();
        return Math.max(busy.quantile(1), quiet.quantile(1));
    }

    /** The tables that take commits are left to the consumer, since one of them is nearly always behind. */
    private void awaitCurrent() throws Exception {
        Running asked = publishers.get(0);
        String lastChanging = "bench.default." + OneRowLake.nameOf(OneRowLake.CHANGING - 1);
        asked.process().await(() -> {
            JsonNode status;
            try (InputStream body = Http.open(url(asked, "status"))) {
                status = JsonMapper.shared().readTree(body);
            }
            long current = Stream.concat(
                            status.path("tables").valueStream(),
                            status.path("tablesOfOthers").valueStream())
                    .filter(part -> part.path("table").asString().compareTo(lastChanging) > 0)
                    .filter(part -> part.path("state").asString().equals("current") && part.hasNonNull("owner"))
                    .count();
            boolean isCurrent = current == 2L * (lake.count() - OneRowLake.CHANGING)
                    && status.path("publishers").size() == publishers.size();
            Thread.sleep(isCurrent ? 0 : STATUS_INTERVAL.toMillis());
            return isCurrent;
        });
    }

    private double cpuSeconds() {
        return publishers.stream()
                .mapToDouble(each -> each.process().cpuSeconds())
                .sum();
    }

    private void stopAll() {
        publishers.forEach(each -> each.process().close());
        publishers.clear();
    }

    private static URI url(Running publisher, String route) {
        return URI.create("http://127.0.0.1:" + publisher.statusPort() + "/" + route);
    }

    private static double secondsSince(long millis) {
        return (System.currentTimeMillis() - millis) / 1e3;
    }
}
