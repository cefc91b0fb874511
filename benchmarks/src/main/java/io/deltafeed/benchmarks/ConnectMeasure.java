package io.deltafeed.benchmarks;

import io.deltafeed.benchmarks.rig.Fingerprint;
import io.deltafeed.benchmarks.rig.Rig;
import io.deltafeed.benchmarks.workloads.RowsTable;
import java.util.List;

/** The connector in a new worker, beside the publisher and Spark. Each side is compared with those that send the same records. */
final class ConnectMeasure {
    private static final Target AGAINST_PUBLISHER = Target.atLeast(0.5, 0.5);

    private static final List<String> AS_BYTES =
            List.of("key.converter=ByteArrayConverter", "value.converter=ByteArrayConverter");

    /** With these, the converter writes the values that the publisher's json has. */
    private static final List<String> WITHOUT_SCHEMAS = List.of(
            "timestamps=text",
            "key.converter=JsonConverter",
            "key.converter.schemas.enable=false",
            "value.converter=JsonConverter",
            "value.converter.schemas.enable=false",
            "value.converter.decimal.format=NUMERIC");

    private ConnectMeasure() {}

    static void run(Rig rig, Options options) throws Exception {
        RowsTable table = RowsTable.usual(rig);
        RowsSide publisher = RowsSide.publisher(rig, table, "json");
        RowsSide structs = RowsSide.connector(rig, table, "JsonConverter", WITHOUT_SCHEMAS);
        RowsSide bytes = RowsSide.connector(rig, table, "ByteArrayConverter", AS_BYTES);
        RowsSide spark = RowsSide.spark(rig, table.backlogOnly());
        takeTurns(
                options.slowPeers() ? List.of(publisher, structs, bytes, spark) : List.of(publisher, structs, bytes),
                options);
        for (RowsSide connector : List.of(structs, bytes)) {
            AGAINST_PUBLISHER.print(connector.name + ", against the publisher", connector.rate, publisher.rate);
            if (options.slowPeers()) {
                Samples.print(connector.name + ", against Spark", connector.rate.median() / spark.rate.median(), "");
            }
        }
    }

    static void withSchemas(Rig rig, Options options) throws Exception {
        RowsTable table = RowsTable.usual(rig).backlogOnly();
        RowsSide connector = RowsSide.connector(rig, table, "JsonConverter with schemas", List.of());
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
