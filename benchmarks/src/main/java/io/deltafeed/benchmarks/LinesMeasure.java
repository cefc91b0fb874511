package io.deltafeed.benchmarks;

import io.deltafeed.benchmarks.peers.BareProducer;
import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Http;
import io.deltafeed.benchmarks.rig.Product;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.rig.Topic;
import io.deltafeed.benchmarks.workloads.LinesTable;
import java.util.ArrayList;
import java.util.List;

/**
 * Lines into Kafka, from the first record to the last. A process of each side fills three topics in turn. The first
 * shows a new JVM and the last a warm one. deltafeed gets another table for each, and reads its log to find the start
 * before the first record.
 */
final class LinesMeasure {
    private static final int ROUNDS = 3;

    private final Rig rig;
    private final List<LinesTable> tables = new ArrayList<>();
    private final long lines;
    private final Fingerprint overHttp;
    private final Side ours = new Side("deltafeed");
    private final Side bare = new Side("bare producer");
    private final Samples launches = new Samples("deltafeed, from launch to the first record", "s");

    private record Side(String name, Samples fresh, Samples warm) {
        Side(String name) {
            this(name, new Samples(name + ", a new process", "lines/s"), new Samples(name + ", warm", "lines/s"));
        }
    }

    private LinesMeasure(Rig rig) throws Exception {
        this.rig = rig;
        for (int round = 0; round < ROUNDS; round++) {
            tables.add(LinesTable.usual(rig, round));
        }
        this.lines = tables.get(0).lines();
        Product product = new Product(rig)
                .storage(rig.minio().endpoint())
                .shared("lines", tables.get(0).location());
        try (Child unused = product.serve("")) {
            this.overHttp = Fingerprint.ofLines(Http.open(product.url("lines", ChangesMeasures.ALL_CHANGES)));
        }
    }

    static void run(Rig rig, Options options) throws Exception {
        LinesMeasure measure = new LinesMeasure(rig);
        for (int i = 0; i < options.repeats(); i++) {
            measure.repeat();
        }
        measure.print();
    }

    private void repeat() throws Exception {
        List<Topic> published = topics("lines");
        Product product = new Product(rig).storage(rig.minio().endpoint());
        addTable(product, 0, published);
        try (Child publisher = product.publish()) {
            published.get(0).await(lines, publisher);
            for (int round = 1; round < ROUNDS; round++) {
                addTable(product, round, published).save();
                published.get(round).await(lines, publisher);
            }
            launches.add((published.get(0).read(1, Fingerprint.KEY).firstMillis() - publisher.launchedMillis()) / 1e3);
        }
        List<Topic> copies = topics("bare");
        List<Object> args =
                new ArrayList<>(List.of(rig.kafkaServers(), published.get(0).name(), lines));
        copies.forEach(copy -> args.add(copy.name()));
        try (Child producer = rig.java(BareProducer.class, args.toArray())) {
            producer.result();
        }
        record(ours, published);
        record(bare, copies);
    }

    private Product addTable(Product product, int round, List<Topic> topics) {
        LinesTable table = tables.get(round);
        return product.published(
                table.key(), table.location(), "topic: " + topics.get(round).name());
    }

    private List<Topic> topics(String stem) {
        return tables.stream().map(table -> rig.topic(stem)).toList();
    }

    private void record(Side side, List<Topic> topics) throws Exception {
        Topic.Delivery first = topics.get(0).read(Long.MAX_VALUE, Fingerprint.LINE);
        first.records().require(overHttp, side.name());
        side.fresh().add(first.perSecond());
        Topic.Delivery last = topics.get(ROUNDS - 1).read(Long.MAX_VALUE, Fingerprint.KEY);
        last.records().requireCount(lines, side.name());
        side.warm().add(last.perSecond());
        topics.forEach(Topic::close);
    }

    private void print() {
        List.of(ours.fresh(), bare.fresh(), ours.warm(), bare.warm(), launches).forEach(Samples::print);
        Target target = Target.atLeast(0.5, 0.8);
        target.print("rate, against the bare producer, new processes", ours.fresh(), bare.fresh());
        target.print("rate, against the bare producer, warm", ours.warm(), bare.warm());
    }
}
