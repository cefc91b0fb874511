package io.deltafeed.publisher.rows;

import io.deltafeed.core.Json;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.rows.plan.RowShape;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import io.deltafeed.schema.SchemaChange;
import io.deltafeed.schema.Schemas;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table's progress records into the open transaction. An {@code END} counts all the table's records since the
 * one before it. So where a move has left a version half sent, a consumer gets that half together with what mends it.
 */
final class ProgressWriter {
    private static final String SCHEMA_PREFIX = "/schema/";

    /** The last schema that was announced, and for which topics. Its JSON is a stored format. */
    private record Announced(String topic, String rowsTopicId, String schema, List<String> keys) {}

    private final PublishedTable table;
    private final RowTransaction transaction;
    private final Map<Integer, Long> events = new TreeMap<>();
    private final Map<Integer, Long> tombstones = new TreeMap<>();
    private String rowsTopicId;
    private boolean isIncomplete;
    private long lastVersion = -1;
    private long ends;
    private @Nullable RowShape announced;

    private ProgressWriter(
            PublishedTable table, RowTransaction transaction, @Nullable Cursor cursor, @Nullable Tally stored) {
        this.table = table;
        this.transaction = transaction;
        this.rowsTopicId = stored != null ? stored.rowsTopicId() : topicIdOf(cursor);
        this.isIncomplete = stored != null ? stored.isIncomplete() : cursor != null && cursor.hasHalfSentVersion();
        if (stored != null) {
            events.putAll(stored.events());
            tombstones.putAll(stored.tombstones());
            lastVersion = stored.lastVersion();
            ends = stored.ends();
        }
    }

    /** Null for a table without a progress topic. */
    static @Nullable ProgressWriter of(PublishedTable table, RowTransaction transaction, @Nullable Cursor cursor) {
        if (table.rows().progressTopic().isEmpty()) {
            return null;
        }
        byte[] stored = transaction.stored(Tally.KEY_PREFIX + table.name());
        return new ProgressWriter(table, transaction, cursor, stored == null ? null : Tally.fromJson(stored));
    }

    /** Forgets what a progress topic has left, since it is wrong once records go uncounted. */
    static void forget(String table, RowTransaction transaction) {
        for (String key : List.of(Tally.KEY_PREFIX + table, SCHEMA_PREFIX + table)) {
            if (transaction.stored(key) != null) {
                transaction.store(key, null);
            }
        }
    }

    void count(int partition, boolean isTombstone) {
        (isTombstone ? tombstones : events).merge(partition, 1L, Long::sum);
    }

    /** The rows start, or start again, at that cursor. */
    void steppedTo(Cursor cursor) {
        if (!topicIdOf(cursor).equals(rowsTopicId) || (isIncomplete && !cursor.hasHalfSentVersion())) {
            rowsTopicId = topicIdOf(cursor);
            announced = null;
            countAnew();
        }
    }

    /** Writes a {@code SCHEMA} unless the last one has the version's schema. */
    @SuppressWarnings("ReferenceEquality") // It only spares comparing the same shape for each batch.
    void announce(long version, RowBatch.OfVersion subject, TopicInfo topic) {
        if (subject.shape() == announced || subject.shape().columns().isEmpty()) {
            return;
        }
        RowShape shape = subject.shape().masked();
        Announced now = new Announced(
                topic.name(),
                rowsTopicId,
                Schemas.toMappedJson(shape.row()).toString(),
                shape.key().fields().stream().map(Field::name).toList());
        byte[] stored = transaction.stored(SCHEMA_PREFIX + table.name());
        Announced before = stored == null ? null : Json.MAPPER.readValue(stored, Announced.class);
        if (!now.equals(before)) {
            // A new topic may have other readers, who must not learn of a column that has been kept back since.
            Announced known = before != null && before.topic().equals(now.topic()) ? before : now;
            SchemaChange change = SchemaChange.between(columnsOf(known), columnsOf(now));
            ProgressRecords.send(
                    ProgressRecords.schema(table.config().name(), version, subject.commitMillis(), shape, change),
                    topic,
                    transaction);
            transaction.store(SCHEMA_PREFIX + table.name(), Json.MAPPER.writeValueAsBytes(now));
        }
        announced = subject.shape();
    }

    void end(long version, long commitMillis, boolean isSnapshot, TopicInfo topic) {
        if (!isIncomplete) {
            ProgressRecords.send(ProgressRecords.end(tally(), version, commitMillis, isSnapshot), topic, transaction);
            lastVersion = Math.max(lastVersion, version);
            ends++;
        }
        countAnew();
    }

    void store() {
        tally().storeIn(transaction);
    }

    private void countAnew() {
        events.clear();
        tombstones.clear();
        isIncomplete = false;
    }

    private Tally tally() {
        return new Tally(
                table.config().name(),
                table.config().location(),
                table.rows().progressTopic().orElseThrow(),
                rowsTopicId,
                events,
                tombstones,
                isIncomplete,
                lastVersion,
                ends,
                false);
    }

    private static String topicIdOf(@Nullable Cursor cursor) {
        return cursor == null || cursor.target() == null
                ? ""
                : cursor.target().topic() + " " + cursor.target().topicId();
    }

    private static Struct columnsOf(Announced announced) {
        return Schemas.parse(announced.schema(), "name", List.of());
    }
}
