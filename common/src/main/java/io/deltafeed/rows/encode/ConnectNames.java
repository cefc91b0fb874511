package io.deltafeed.rows.encode;

/** The names by which Kafka Connect's sinks know the types that Connect itself lacks. */
public final class ConnectNames {
    public static final String JSON = "io.debezium.data.Json";
    public static final String MICRO_TIMESTAMP = "io.debezium.time.MicroTimestamp";
    public static final String ZONED_TIMESTAMP = "io.debezium.time.ZonedTimestamp";
    public static final String TIMESTAMP = "org.apache.kafka.connect.data.Timestamp";

    private ConnectNames() {}
}
