package io.deltafeed.publisher.rows;

import io.deltafeed.core.Json;
import io.deltafeed.core.TableName;
import java.util.Map;

/**
 * What a table's progress records remember. It is stored beside the cursor, in the same transactions. Its JSON is a
 * stored format: fields may be added, and none may be renamed.
 *
 * @param location lets a later process tell a dropped table from one that the file no longer lists
 * @param topic the progress topic
 * @param rowsTopicId of the topic whose records are counted
 * @param events by partition, since the last {@code END}; as are the tombstones
 * @param isIncomplete whether the counting began inside a version, which therefore gets no {@code END}
 * @param lastVersion the highest that has had an {@code END}
 * @param ends how many there have been
 */
record Tally(
        TableName table,
        String location,
        String topic,
        String rowsTopicId,
        Map<Integer, Long> events,
        Map<Integer, Long> tombstones,
        boolean isIncomplete,
        long lastVersion,
        long ends,
        boolean isGone) {
    /** No table's name holds a slash. */
    static final String KEY_PREFIX = "/tally/";

    static Tally fromJson(byte[] json) {
        return Json.MAPPER.readValue(json, Tally.class);
    }

    void storeIn(RowTransaction transaction) {
        transaction.store(KEY_PREFIX + table, Json.MAPPER.writeValueAsBytes(this));
    }

    Tally gone() {
        return new Tally(
                table, location, topic, rowsTopicId, events, tombstones, isIncomplete, lastVersion, ends, true);
    }
}
