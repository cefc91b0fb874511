package io.deltafeed.connect;

import io.deltafeed.rows.RowEvent;
import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * An event or its tombstone. The worker keeps each record until Kafka has it, and the collector would copy their structs again
 * and again. So a record makes its structs when the worker first asks, and drops them when the worker has gone on to the next.
 */
final class EventRecord extends SourceRecord {
    /** The record, its offset, and what the worker and the producer keep for it. */
    private static final int OVERHEAD_BYTES = 600;

    private final byte @Nullable [] packedKey;
    private final byte[] packedValue;
    private final Unpacker unpacker;
    private Unpacker.@Nullable Contents contents;
    private @Nullable EventRecord previous;

    EventRecord(
            Map<String, ?> partition,
            Offset offset,
            String topic,
            RowEvent event,
            Unpacker unpacker,
            boolean isTombstone) {
        // Events without keys keep their order only within one partition.
        super(
                partition,
                offset.asMap(),
                topic,
                event.key() == null ? 0 : null,
                unpacker.keySchema(),
                null,
                isTombstone ? null : unpacker.valueSchema(),
                null);
        this.packedKey = unpacker.equals(Unpacker.BYTES) ? event.key() : null;
        this.packedValue = event.value();
        this.unpacker = unpacker;
    }

    /** Takes the record that the worker handles just before this one. */
    void follow(@Nullable EventRecord earlier) {
        previous = earlier;
    }

    /** About how much memory it holds until Kafka has it. */
    long heapBytes() {
        return (long) OVERHEAD_BYTES + packedValue.length + (packedKey == null ? 0 : packedKey.length);
    }

    @Override
    public @Nullable Object key() {
        return contents().key();
    }

    @Override
    public @Nullable Object value() {
        return valueSchema() == null ? null : contents().value();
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

    private Unpacker.Contents contents() {
        if (previous != null) {
            previous.contents = null;
            previous = null;
        }
        if (contents == null) {
            contents = unpacker.contents().apply(packedKey, packedValue);
        }
        return contents;
    }
}
