package io.deltafeed.connect;

import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A record that knows about how much memory it holds until Kafka has it. */
final class WeighedRecord extends SourceRecord {
    /** The record, its offset, its headers, and what the worker and the producer keep for it. */
    private static final int OVERHEAD_BYTES = 700;

    private final long heapBytes;

    WeighedRecord(
            Map<String, ?> partition,
            Map<String, ?> offset,
            String topic,
            @Nullable Integer kafkaPartition,
            @Nullable Struct key,
            @Nullable Struct value,
            long contentBytes) {
        super(
                partition,
                offset,
                topic,
                kafkaPartition,
                key == null ? null : key.schema(),
                key,
                value == null ? null : value.schema(),
                value);
        this.heapBytes = OVERHEAD_BYTES + contentBytes;
    }

    long heapBytes() {
        return heapBytes;
    }

    /** With exactly once, the worker keeps each record in a hash table. No two are equal, so their contents need no look. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }
}
