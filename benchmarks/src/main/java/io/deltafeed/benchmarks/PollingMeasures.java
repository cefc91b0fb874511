package io.deltafeed.benchmarks;

import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Http;
import io.deltafeed.benchmarks.rig.Product;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.rig.StorageProxy;
import io.deltafeed.benchmarks.rig.Topic;
import io.deltafeed.benchmarks.workloads.LinesTable;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** What it costs to learn that nothing has changed. */
final class PollingMeasures {
    private static final int CLIENTS = 64;
    private static final Duration POLLING_TIME = Duration.ofSeconds(4);
    private static final int QUIET_TABLES = 1000;

    /** By then the publisher polls a table as seldom as it ever will. */
    private static final Duration UNTIL_QUIET = Duration.ofSeconds(100);

    private static final Duration WHILE_QUIET = Duration.ofSeconds(15);

    private PollingMeasures() {}

    static void latestVersion(Rig rig, Options options) throws Exception {
        LinesTable usual = LinesTable.usual(rig, 0);
        LinesTable tenfold = LinesTable.tenfold(rig);
        Samples launches = new Samples("from launch to the first answer", "s");
        try (StorageProxy storage = new StorageProxy(rig.minio().endpoint(), Duration.ofMillis(30))) {
            Product product = new Product(rig)
                    .storage(storage.endpoint())
                    .shared("small", LinesTable.small(rig, 1).get(0).location())
                    .shared(usual.key(), usual.location())
                    .shared(tenfold.key(), tenfold.location());
            for (int i = 1; i <= options.repeats(); i++) {
                try (Child server = product.serve("")) {
                    Http.time(product.url("small", "version"));
                    launches.add((System.currentTimeMillis() - server.launchedMillis()) / 1e3);
                    if (i == options.repeats()) {
                        launches.print();
                        countCalls(product, usual, storage);
                        countCalls(product, tenfold, storage);
                        crowd(product.url(usual.key(), "version"), storage);
                    }
                }
            }
        }
    }

    static void quietTables(Rig rig, Options options) throws Exception {
        List<LinesTable> tables = LinesTable.small(rig, QUIET_TABLES);
        long lines = tables.stream().mapToLong(LinesTable::lines).sum();
        try (StorageProxy storage = new StorageProxy(rig.minio().endpoint(), Duration.ofMillis(30));
                Topic topic = rig.topic("quiet")) {
            Product product = new Product(rig).storage(storage.endpoint());
            tables.forEach(table -> product.published(table.key(), table.location(), "topic: " + topic.name()));
            try (Child publisher = product.publish()) {
                topic.await(lines, publisher);
                Thread.sleep(UNTIL_QUIET.toMillis());
                Topic.Delivery delivery = topic.read(Long.MAX_VALUE, Fingerprint.KEY);
                delivery.records().requireCount(lines, "deltafeed");
                double startSeconds = (delivery.lastMillis() - publisher.launchedMillis()) / 1e3;
                Samples.print(
                        "%,d new tables, from launch to the last record".formatted(QUIET_TABLES), startSeconds, "s");

                double cpuBefore = publisher.cpuSeconds();
                long callsBefore = storage.requests();
                Thread.sleep(WHILE_QUIET.toMillis());
                double seconds = (double) WHILE_QUIET.toSeconds();
                Samples.print("idle CPU", 100 * (publisher.cpuSeconds() - cpuBefore) / seconds, "% of a core");
                Samples.print("storage calls", (storage.requests() - callsBefore) / seconds, "a second");
                Samples.print("peak resident memory", publisher.peakMegabytes(), "MB");
            }
        }
    }

    private static void countCalls(Product product, LinesTable table, StorageProxy storage) throws Exception {
        URI version = product.url(table.key(), "version");
        Http.time(version);
        long before = storage.requests();
        Http.time(version);
        String label = "storage calls for the latest of %,d commits".formatted(table.commits());
        Target.atMost(2, 1).print(label, (double) (storage.requests() - before));
    }

    private static void crowd(URI version, StorageProxy storage) throws Exception {
        pollTogether(version);
        long callsBefore = storage.requests();
        Samples millis = pollTogether(version);
        millis.print();
        Samples.print("its 99th percentile", millis.quantile(0.99), "ms");
        Samples.print("answers", millis.count() / (double) POLLING_TIME.toSeconds(), "a second");
        Samples.print("storage calls for each", (storage.requests() - callsBefore) / (double) millis.count(), "");
    }

    private static Samples pollTogether(URI version) throws Exception {
        Samples millis = new Samples(CLIENTS + " clients polling /version, 30 ms storage", "ms");
        long end = System.nanoTime() + POLLING_TIME.toNanos();
        Callable<Samples> client = () -> {
            while (System.nanoTime() < end) {
                millis.add(Http.time(version).seconds() * 1e3);
            }
            return millis;
        };
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        try {
            for (Future<Samples> finished : clients.invokeAll(Collections.nCopies(CLIENTS, client))) {
                finished.get();
            }
        } finally {
            clients.shutdown();
        }
        return millis;
    }
}
