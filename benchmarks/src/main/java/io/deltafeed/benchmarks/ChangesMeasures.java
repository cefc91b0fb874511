package io.deltafeed.benchmarks;

import com.sun.net.httpserver.HttpServer;
import io.deltafeed.benchmarks.peers.KernelLoop;
import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Http;
import io.deltafeed.benchmarks.rig.Product;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.rig.StorageProxy;
import io.deltafeed.benchmarks.workloads.LinesTable;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.FutureTask;

/** All of a table's {@code /changes}, in delta format. */
final class ChangesMeasures {
    static final String ALL_CHANGES =
            "changes?startingVersion=0&includeHistoricalMetadata=true&includeHistoricalProtocol=true";

    private static final String SMALL_HEAP = "-Xmx256m";
    private static final int WARM_UPS = 5;
    private static final int REQUESTS_PER_REPEAT = 5;

    private interface Client {
        Http.Timed time(URI url) throws Exception;
    }

    private ChangesMeasures() {}

    static void cached(Rig rig, Options options) throws Exception {
        LinesTable table = LinesTable.usual(rig, 0);
        Product product = new Product(rig)
                .storage(rig.minio().endpoint())
                .shared("large", table.location())
                .shared("small", LinesTable.small(rig, 1).get(0).location());
        URI changes = product.url("large", ALL_CHANGES);
        Path file = rig.scratch("changes.ndjson");
        HttpServer fileServer = serveFile(file);
        try (Child server = product.serve(SMALL_HEAP)) {
            try (InputStream body = Http.open(changes)) {
                Files.copy(body, file);
            }
            URI copy = URI.create("http://127.0.0.1:" + fileServer.getAddress().getPort());
            Fingerprint.ofLines(Http.open(changes))
                    .requireCount(table.lines(), "deltafeed")
                    .require(Fingerprint.ofLines(Http.open(copy)), "deltafeed, from its cache,");
            compareWithFile("the JDK's client", Http::time, changes, copy, Files.size(file), options);
            compareWithFile("curl", Http::timeWithCurl, changes, copy, Files.size(file), options);
            smallRequestsBeside(changes, product.url("small", "version"), options);
            Samples.print("deltafeed, peak resident memory", server.peakMegabytes(), "MB");
        } finally {
            fileServer.stop(0);
            Files.deleteIfExists(file);
        }
    }

    /** The first request of a new process, so neither the cache nor the JIT compiler has had a start. */
    static void cold(Rig rig, Options options) throws Exception {
        LinesTable table = LinesTable.usual(rig, 0);
        try (StorageProxy storage = new StorageProxy(rig.minio().endpoint(), Duration.ofMillis(30))) {
            Samples ours = new Samples("deltafeed, a new process, 30 ms storage", "s");
            Samples calls = new Samples("deltafeed, storage calls", "");
            Fingerprint files = Fingerprint.NONE;
            for (int i = 0; i < options.repeats(); i++) {
                Product product = new Product(rig).storage(storage.endpoint()).shared("large", table.location());
                URI changes = product.url("large", ALL_CHANGES);
                try (Child unused = product.serve("")) {
                    long callsBefore = storage.requests();
                    Http.Timed first = Http.time(changes);
                    ours.add(first.seconds());
                    calls.add((double) (storage.requests() - callsBefore));
                    seconds(Http::time, changes, first.bytes());
                    files = fileLines(changes).requireCount(table.lines() - 2, "deltafeed");
                }
            }
            ours.print();
            calls.print();
            if (options.slowPeers()) {
                Target.atLeast(4, 10)
                        .print("speed, against the Kernel loop", kernelLoop(rig, storage, table, files), ours);
            }
        }
    }

    static void tenfold(Rig rig, Options options) throws Exception {
        Samples usual = firstRequests(rig, LinesTable.usual(rig, 0), options);
        Samples tenfold = firstRequests(rig, LinesTable.tenfold(rig), options);
        Target.atMost(11, 11).print("time, ten times the commits against the usual", tenfold, usual);
    }

    private static void compareWithFile(String name, Client client, URI changes, URI copy, long bytes, Options options)
            throws Exception {
        Samples ours = new Samples("deltafeed, %s, with %s".formatted(SMALL_HEAP, name), "s");
        Samples theirs = new Samples("the same %d MB as a static file".formatted(bytes / 1_000_000), "s");
        for (int i = -WARM_UPS; i < options.repeats() * REQUESTS_PER_REPEAT; i++) {
            double served = seconds(client, changes, bytes);
            double copied = seconds(client, copy, bytes);
            if (i >= 0) {
                ours.add(served);
                theirs.add(copied);
            }
        }
        ours.print();
        theirs.print();
        Target.atMost(5, 3).print("time, against the static file", ours, theirs);
    }

    private static Samples firstRequests(Rig rig, LinesTable table, Options options) throws Exception {
        Samples seconds = new Samples("%,d commits, a new process, %s".formatted(table.commits(), SMALL_HEAP), "s");
        for (int i = 0; i < options.repeats(); i++) {
            Product product = new Product(rig).storage(rig.minio().endpoint()).shared("large", table.location());
            try (Child unused = product.serve(SMALL_HEAP)) {
                long start = System.nanoTime();
                long lines = Http.countLines(product.url("large", ALL_CHANGES));
                seconds.add((System.nanoTime() - start) / 1e9);
                new Fingerprint(lines, 0).requireCount(table.lines(), "deltafeed");
            }
        }
        seconds.print();
        return seconds;
    }

    /** Once only: it takes minutes, nearly all of them the delays of storage, which do not vary. */
    private static Samples kernelLoop(Rig rig, StorageProxy storage, LinesTable table, Fingerprint expected)
            throws Exception {
        Path output = rig.scratch("kernel.ndjson");
        long callsBefore = storage.requests();
        try (Child loop = rig.java(KernelLoop.class, storage.endpoint(), table.key(), output)) {
            Samples seconds = new Samples("Kernel loop, 30 ms storage", "s").add(Double.parseDouble(loop.result()));
            Fingerprint.ofLines(Files.newInputStream(output)).require(expected, "The Kernel loop");
            seconds.print();
            Samples.print("Kernel loop, storage calls", (double) (storage.requests() - callsBefore), "");
            return seconds;
        } finally {
            Files.deleteIfExists(output);
        }
    }

    private static void smallRequestsBeside(URI large, URI small, Options options) throws Exception {
        for (int i = 0; i < 1000; i++) {
            Http.time(small);
        }
        Samples millis = new Samples("/version while that streams", "ms");
        for (int i = 0; i < options.repeats() * REQUESTS_PER_REPEAT; i++) {
            FutureTask<Http.Timed> stream = new FutureTask<>(() -> Http.time(large));
            new Thread(stream).start();
            while (!stream.isDone()) {
                millis.add(Http.time(small).seconds() * 1e3);
            }
            stream.get();
        }
        millis.print();
        Samples.print("its 99th percentile", millis.quantile(0.99), "ms");
    }

    private static double seconds(Client client, URI url, long expectedBytes) throws Exception {
        Http.Timed timed = client.time(url);
        if (timed.bytes() != expectedBytes) {
            throw new IllegalStateException(url + " gave " + timed.bytes() + " bytes in place of " + expectedBytes);
        }
        return timed.seconds();
    }

    /** Without the protocol and the metadata, which the Kernel loop does not write. */
    private static Fingerprint fileLines(URI changes) throws IOException {
        InputStream body = new BufferedInputStream(Http.open(changes));
        for (int skipped = 0, next; skipped < 2 && (next = body.read()) >= 0; ) {
            skipped += next == '\n' ? 1 : 0;
        }
        return Fingerprint.ofLines(body);
    }

    private static HttpServer serveFile(Path file) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange;
                    InputStream content = Files.newInputStream(file)) {
                exchange.sendResponseHeaders(200, Files.size(file));
                byte[] buffer = new byte[64 << 10];
                for (int read; (read = content.read(buffer)) >= 0; ) {
                    exchange.getResponseBody().write(buffer, 0, read);
                }
            }
        });
        server.start();
        return server;
    }
}
