package io.deltafeed.publisher.rows;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells whether Kafka would take the records of one table's events. */
final class RecordSizes {
    /** More than the framing of a record, and of a batch that holds it alone, takes in Kafka. */
    private static final int FRAMING_BYTES = 128;

    private static final byte[] TOMBSTONE = new byte[0];

    private final int overheadBytes;

    RecordSizes(PublishedTable table) {
        this.overheadBytes = FRAMING_BYTES
                + Stream.of(EventRecords.headersOf(table, Long.MAX_VALUE).toArray())
                        .mapToInt(header -> header.key().length() + header.value().length)
                        .sum();
    }

    /** A key and a value of this size together always fit. */
    int safeBytesIn(TopicInfo topic) {
        return topic.recordLimit().uncompressedBytes() - overheadBytes;
    }

    boolean fit(byte @Nullable [] key, byte @Nullable [] value, TopicInfo topic) {
        return topic.recordLimit().allows(value == null ? TOMBSTONE : value, bytesOf(key, value) + overheadBytes);
    }

    /** See {@link PositionGuard#tooLarge}. */
    DeltafeedException tooLarge(
            String record, byte @Nullable [] key, byte @Nullable [] value, TopicInfo topic, String advice) {
        return PositionGuard.tooLarge(record, bytesOf(key, value) + overheadBytes, topic, advice);
    }

    /** What a record that has the table's name as its key takes at most, beside its value and its headers. */
    static int overheadAbout(String table) {
        return 3 * table.length() + FRAMING_BYTES;
    }

    static int bytesOf(byte @Nullable [] key, byte @Nullable [] value) {
        return (key == null ? 0 : key.length) + (value == null ? 0 : value.length);
    }
}
