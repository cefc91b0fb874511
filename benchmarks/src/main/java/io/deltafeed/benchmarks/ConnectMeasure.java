package io.deltafeed.benchmarks;

import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.workloads.RowsTable;
import java.util.List;

/** The connector in a new worker, beside the publisher and Spark. Each side is compared with those that send the same records. */
final class ConnectMeasure {
    private static final Target AGAINST_PUBLISHER = Target.atLeast(0.5, 0.5);

    private ConnectMeasure() {}

    static void run(Rig rig, Options options) throws Exception {
        RowsTable table = RowsTable.usual(rig);
        RowsSide connector = RowsSide.connector(rig, table, false);
        RowsSide publisher = RowsSide.publisher(rig, table, "json");
        RowsSide spark = RowsSide.spark(rig, table.backlogOnly());
        takeTurns(options.slowPeers() ? List.of(publisher, connector, spark) : List.of(publisher, connector), options);
        AGAINST_PUBLISHER.print("rate without schemas, against the publisher's", connector.rate, publisher.rate);
        if (options.slowPeers()) {
            Target.atLeast(0, 1).print("rate without schemas, against Spark's", connector.rate, spark.rate);
        }
    }

    static void withSchemas(Rig rig, Options options) throws Exception {
        RowsTable table = RowsTable.usual(rig).backlogOnly();
        RowsSide connector = RowsSide.connector(rig, table, true);
        RowsSide publisher = RowsSide.publisher(rig, table, "connect-json");
        takeTurns(List.of(publisher, connector), options);
        AGAINST_PUBLISHER.print("rate with schemas, against the publisher's", connector.rate, publisher.rate);
    }

    private static void takeTurns(List<RowsSide> sides, Options options) throws Exception {
        // The first run in a rig also warms the broker up, so it is not counted.
        Fingerprint events = sides.get(0).again().run(Fingerprint.EVENT_VALUES);
        for (int i = 0; i < options.repeats(); i++) {
            for (RowsSide side : sides) {
                side.run(Fingerprint.EVENT_VALUES).require(events, side.name);
            }
        }
        sides.forEach(RowsSide::print);
    }
}
