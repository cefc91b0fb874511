package io.deltafeed.benchmarks;

import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Product;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.rig.StorageProxy;
import io.deltafeed.benchmarks.rig.Topic;
import io.deltafeed.benchmarks.workloads.SmallFilesTable;
import java.time.Duration;
import java.util.List;

/**
 * Small files on slow storage become keyed rows in Kafka, in a new process. The rate runs from the first record to the
 * last, so the times from launch stand beside it: they show work that was only moved before the first record.
 */
final class SmallFilesMeasure {
    private static final Duration CALL_DELAY = Duration.ofMillis(30);
    private static final Target FILES_PER_SECOND = Target.atLeast(200, 500);
    private static final String TABLE = "small";

    private final String name;
    private final SmallFilesTable table;
    private final String from;
    private final Fingerprint expected;
    private final Samples rate;
    private final Samples toFirstRecord;
    private final Samples toLastRecord;
    private final Samples calls;

    private SmallFilesMeasure(String name, SmallFilesTable table, String from, String op) {
        this.name = name;
        this.table = table;
        this.from = from;
        this.expected = table.events(TABLE, op);
        this.rate = new Samples("%s, %,d files".formatted(name, SmallFilesTable.FILES), "a second");
        this.toFirstRecord = new Samples(name + ", from launch to the first record", "s");
        this.toLastRecord = new Samples(name + ", from launch to the last record", "s");
        this.calls = new Samples(name + ", storage calls for each file, the log's included", "");
    }

    static void run(Rig rig, Options options) throws Exception {
        List<SmallFilesMeasure> measures = List.of(
                new SmallFilesMeasure("a snapshot", SmallFilesTable.inOneCommit(rig), "snapshot", "r"),
                new SmallFilesMeasure("one-file commits", SmallFilesTable.inOneCommitEach(rig), "earliest", "c"));
        for (int i = 0; i < options.repeats(); i++) {
            for (SmallFilesMeasure measure : measures) {
                measure.publish(rig);
            }
        }
        measures.forEach(SmallFilesMeasure::print);
    }

    private void publish(Rig rig) throws Exception {
        try (StorageProxy storage = new StorageProxy(rig.minio().endpoint(), CALL_DELAY);
                Topic rows = rig.topic("rows");
                Topic lines = rig.topic("lines")) {
            String publish =
                    "from: %s, topic: %s, rows: {topic: %s, keys: [id]}".formatted(from, lines.name(), rows.name());
            Product product = new Product(rig).storage(storage.endpoint()).published(TABLE, table.location(), publish);
            long launchedMillis;
            try (Child publisher = product.publish()) {
                launchedMillis = publisher.launchedMillis();
                rows.await(expected.count(), publisher);
                // With so few records, the markers of transactions can make up the offsets of a pause before the end.
                publisher.await(() ->
                        rows.read(Long.MAX_VALUE, Fingerprint.KEY).records().count() >= expected.count());
                calls.add((double) storage.requests() / SmallFilesTable.FILES);
            }
            Topic.Delivery delivery = rows.read(Long.MAX_VALUE, Fingerprint.EVENT);
            delivery.records().require(expected, name);
            rate.add(SmallFilesTable.FILES / delivery.seconds());
            toFirstRecord.add((delivery.firstMillis() - launchedMillis) / 1e3);
            toLastRecord.add((delivery.lastMillis() - launchedMillis) / 1e3);
        }
    }

    private void print() {
        List.of(rate, toFirstRecord, toLastRecord, calls).forEach(Samples::print);
        FILES_PER_SECOND.print("files a second, " + name, rate.median());
    }
}
