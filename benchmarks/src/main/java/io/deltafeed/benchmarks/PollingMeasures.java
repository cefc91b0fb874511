package io.deltafeed.benchmarks;

import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Http;
import io.deltafeed.benchmarks.rig.Product;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.rig.StorageProxy;
import io.deltafeed.benchmarks.workloads.LinesTable;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** What it costs to learn that nothing has changed. */
final class PollingMeasures {
    private static final int CLIENTS = 64;
    private static final Duration POLLING_TIME = Duration.ofSeconds(4);

    private PollingMeasures() {}

    static void latestVersion(Rig rig, Options options) throws Exception {
        LinesTable usual = LinesTable.usual(rig, 0);
        LinesTable tenfold = LinesTable.tenfold(rig);

        try (StorageProxy storage = new StorageProxy(rig.minio().endpoint(), Duration.ofMillis(30))) {
            Product product = new Product(rig)
                    .storage(storage.endpoint())
                    .shared(usual.key(), usual.location())
                    .shared(tenfold.key(), tenfold.location());
            try (Child unused = product.serve("")) {
                countCalls(product, usual, storage);
                countCalls(product, tenfold, storage);
                crowd(product.url(usual.key(), "version"), storage);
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
