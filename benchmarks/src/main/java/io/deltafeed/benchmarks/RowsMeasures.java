package io.deltafeed.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.benchmarks.rig.Build;
import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.workloads.RowsTable;

/** Keyed row events into one partition, from the first record to the last. */
final class RowsMeasures {
    private static final Target RATE = Target.atLeast(1.5, 2.5);
    private static final Target MEMORY = Target.atMost(0.33, 0.25);

    private RowsMeasures() {}

    static void inserts(Rig rig, Options options) throws Exception {
        RowsTable table = RowsTable.usual(rig);
        RowsSide ours = RowsSide.deltafeed(rig, Build.CURRENT, table);
        RowsSide spark = RowsSide.spark(rig, table);
        Fingerprint events = takeTurns(ours, released(rig, table), spark, options);
        if (options.slowPeers()) {
            RowsSide deltaRs = RowsSide.deltaRs(rig, table);
            deltaRs.run(Fingerprint.EVENT).require(events, deltaRs.name);
            deltaRs.print();
            Samples.print("rate, against delta-rs", ours.rate.median() / deltaRs.rate.median(), "");
            RATE.print("rate, against Spark", ours.rate, spark.rate);
            Target.atMost(0.1, 0.1).print("latency of lines, against Spark's", ours.lineLatency, spark.rowLatency);
            Target.atMost(0.15, 0.08).print("latency of rows, against Spark's", ours.rowLatency, spark.rowLatency);
            MEMORY.print("memory, against Spark's", ours.memory, spark.memory);
        }
    }

    static void updates(Rig rig, Options options) throws Exception {
        RowsTable table = RowsTable.updates(rig);
        RowsSide ours = RowsSide.deltafeed(rig, Build.CURRENT, table);
        RowsSide spark = RowsSide.spark(rig, table);
        takeTurns(ours, released(rig, table), spark, options);
        if (options.slowPeers()) {
            RATE.print("rate, against Spark", ours.rate, spark.rate);
            MEMORY.print("memory, against Spark's", ours.memory, spark.memory);
            Samples.print(
                    "time from launch to the last record, against Spark's",
                    ours.whole.median() / spark.whole.median(),
                    "");
        }
    }

    /** Once each: the larger takes as long as ten runs. Only keys are checked, against those that were written. */
    static void tenfold(Rig rig, Options options) throws Exception {
        double usual = seconds(rig, RowsTable.usual(rig).backlogOnly());
        double tenfold = seconds(rig, RowsTable.tenfold(rig));
        Target.atMost(11, 11).print("time, ten times the rows against the usual", tenfold / usual);
    }

    private static RowsSide released(Rig rig, RowsTable table) throws Exception {
        return RowsSide.deltafeed(rig, rig.release(Build.LATEST_RELEASE), table.backlogOnly());
    }

    private static Fingerprint takeTurns(RowsSide ours, RowsSide released, RowsSide spark, Options options)
            throws Exception {
        // The first run in a rig also warms the broker up, so it is not counted.
        Fingerprint events = released.again().run(Fingerprint.EVENT);
        for (int i = 0; i < options.repeats(); i++) {
            ours.run(Fingerprint.EVENT).require(events, ours.name);
            released.run(Fingerprint.EVENT).require(events, released.name);
            if (options.slowPeers()) {
                spark.run(Fingerprint.EVENT).require(events, spark.name);
            }
        }
        ours.print();
        released.print();
        spark.print();
        Target.atLeast(0.95, 0.95).print("rate, against " + released.name, ours.rate, released.rate);
        return events;
    }

    private static double seconds(Rig rig, RowsTable table) throws Exception {
        Fingerprint keys = Fingerprint.NONE;
        for (long id = 0; id < table.backlogRecords(); id++) {
            keys = keys.plus(Fingerprint.KEY.of(("{\"id\":" + id + "}").getBytes(UTF_8), null));
        }
        RowsSide ours = RowsSide.deltafeed(rig, Build.CURRENT, table);
        ours.run(Fingerprint.KEY).require(keys, ours.name);
        ours.print();
        return table.backlogRecords() / ours.rate.median();
    }
}
