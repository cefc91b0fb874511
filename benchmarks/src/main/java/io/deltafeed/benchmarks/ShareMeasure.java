package io.deltafeed.benchmarks;

import io.deltafeed.benchmarks.rig.Child;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Product;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.workloads.RowsTable;
import io.deltafeed.testkit.FakeShare;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Rows through a share, against the same table read directly. The sharing server runs on the same two cores. It has
 * answered once before the timed runs, as a provider's server has, while each reader is a new process.
 */
final class ShareMeasure {
    private ShareMeasure() {}

    static void run(Rig rig, Options options) throws Exception {
        RowsTable table = RowsTable.usual(rig).backlogOnly();
        Path folder = table.stage(rig).folder();
        compare(rig, options, table, "a disk", folder.toString());
        compare(rig, options, table, "MinIO", rig.minio().upload(folder, rig.name("shared")));
    }

    private static void compare(Rig rig, Options options, RowsTable table, String store, String location)
            throws Exception {
        Product provider = new Product(rig).storage(rig.minio().endpoint()).shared("orders", location);
        Path profile = FakeShare.profile(rig.scratch(rig.name("provider") + ".share"), provider.endpoint(), "any");
        RowsSide direct = RowsSide.at(rig, table, "directly from " + store, location);
        RowsSide shared = RowsSide.at(rig, table, "through a share on " + store, profile + "#bench.default.orders");
        try (Child unused = provider.serve("")) {
            shared.again().run(Fingerprint.EVENT);
            // These differences are no larger than a machine's drift, so they need more rounds than other measures.
            for (int round = 0; round < 2 * options.repeats() - 1; round++) {
                shared.run(Fingerprint.EVENT).require(direct.run(Fingerprint.EVENT), shared.name);
            }
        }
        Stream.of(direct, shared)
                .flatMap(side -> Stream.of(side.rate, side.whole))
                .forEach(Samples::print);
        Target.atLeast(0.8, 0.8)
                .print("rate through a share on " + store + ", against directly", shared.rate, direct.rate);
        Samples.print("the same from launch to the last record", direct.whole.median() / shared.whole.median(), "");
    }
}
