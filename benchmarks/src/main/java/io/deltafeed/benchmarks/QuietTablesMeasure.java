package io.deltafeed.benchmarks;

import io.deltafeed.benchmarks.rig.Build;
import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Product;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.rig.StorageProxy;
import io.deltafeed.benchmarks.rig.Topic;
import io.deltafeed.benchmarks.workloads.LinesTable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The price of polling tables that do not change, beside the release. Both run at once, each behind its own proxy. */
final class QuietTablesMeasure {
    private static final int TABLES = 1000;
    private static final Duration STORAGE_DELAY = Duration.ofMillis(30);

    /** By then a table is polled and listed as seldom as it ever will be. */
    private static final Duration UNTIL_QUIET = Duration.ofSeconds(175);

    /** A quiet table is listed once in this time, so a shorter count would be too low or too high. */
    private static final Duration WHILE_QUIET = Duration.ofMinutes(5);

    // These are the list prices of S3 Standard in us-east-1.
    private static final double DOLLARS_PER_LISTING = 0.005 / 1000;
    private static final double DOLLARS_PER_OTHER_CALL = 0.0004 / 1000;

    private QuietTablesMeasure() {}

    static void run(Rig rig, Options options) throws Exception {
        List<LinesTable> tables = LinesTable.small(rig, TABLES);
        Side ours = new Side(Build.CURRENT);
        Side theirs = new Side(rig.release(Build.FIRST_RELEASE));
        for (int i = 0; i < options.repeats(); i++) {
            try (Run released = new Run(rig, theirs, tables);
                    Run current = new Run(rig, ours, tables)) {
                Thread.sleep(UNTIL_QUIET.toMillis());
                Usage releasedBefore = released.usage();
                Usage currentBefore = current.usage();
                Thread.sleep(WHILE_QUIET.toMillis());
                released.recordSince(releasedBefore);
                current.recordSince(currentBefore);
            }
        }
        ours.print();
        theirs.print();
        Target.atMost(0.15, 0.1).print("price, against the release", ours.price, theirs.price);
    }

    private record Usage(long calls, long listings, double cpuSeconds) {}

    private static final class Side {
        final Build build;
        final Samples price;
        final Samples listings = new Samples("  listings", "a second");
        final Samples otherCalls = new Samples("  other calls", "a second");
        final Samples processor = new Samples("  processor time", "% of a core");
        final Samples memory = new Samples("  peak resident memory", "MB");

        Side(Build build) {
            this.build = build;
            this.price = new Samples("%s, %,d quiet tables".formatted(build.name(), TABLES), "$ a day");
        }

        void print() {
            List.of(price, listings, otherCalls, processor, memory).forEach(Samples::print);
        }
    }

    /** A publisher that has published all there is. */
    private static final class Run implements AutoCloseable {
        private final Side side;
        private final StorageProxy storage;
        private final Topic topic;
        private final Child publisher;

        Run(Rig rig, Side side, List<LinesTable> tables) throws Exception {
            this.side = side;
            this.storage = new StorageProxy(rig.minio().endpoint(), STORAGE_DELAY);
            this.topic = rig.topic("quiet");
            Product product = new Product(rig, side.build).storage(storage.endpoint());
            tables.forEach(table -> product.published(table.key(), table.location(), "topic: " + topic.name()));
            this.publisher = product.publish();
            long lines = tables.stream().mapToLong(LinesTable::lines).sum();
            publisher.await(() -> {
                topic.await(lines, publisher);
                return topic.read(Long.MAX_VALUE, Fingerprint.KEY).records().count() == lines;
            });
        }

        Usage usage() {
            return new Usage(storage.requests(), storage.listings(), publisher.cpuSeconds());
        }

        void recordSince(Usage before) throws IOException {
            Usage now = usage();
            double seconds = (double) WHILE_QUIET.toSeconds();
            double listings = (now.listings() - before.listings()) / seconds;
            double others = (now.calls() - before.calls()) / seconds - listings;
            side.price.add((listings * DOLLARS_PER_LISTING + others * DOLLARS_PER_OTHER_CALL)
                    * Duration.ofDays(1).toSeconds());
            side.listings.add(listings);
            side.otherCalls.add(others);
            side.processor.add(100 * (now.cpuSeconds() - before.cpuSeconds()) / seconds);
            side.memory.add(publisher.peakMegabytes());
        }

        @Override
        public void close() throws IOException {
            try (storage;
                    topic) {
                publisher.close();
            }
        }
    }
}
