package io.deltafeed.publisher.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.publisher.kafka.TopicInfo;
import java.util.List;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The open transaction of one checkpoint partition's task. All that is written to it is committed together with the
 * record being processed, or not at all. If not, the task is closed.
 */
interface RowTransaction {
    /** In the place of a partition, for the one that Kafka gives the record's key. */
    int BY_KEY = -1;

    byte @Nullable [] stored(String key);

    /** Null removes the key. */
    void store(String key, byte @Nullable [] value);

    /** The values of all keys that start with the prefix. */
    List<byte[]> storedUnder(String prefix);

    /** Says whose events follow. */
    void writeFor(String table, TopicInfo topic);

    /** Whether Kafka is slow, and that table has sent its share of the transaction, among so many tables with work. */
    boolean hasHadShare(int tables);

    /** It may wait until Kafka has taken the earlier records. */
    void send(String topic, int partition, byte @Nullable [] key, byte @Nullable [] value, @Nullable Headers headers);

    /** Sends JSON under the table's name, which keeps one table's records in order in a topic that tables share. */
    default void sendAbout(String table, TopicInfo topic, byte[] json, @Nullable Headers headers) {
        writeFor(table, topic);
        send(topic.name(), BY_KEY, table.getBytes(UTF_8), json, headers);
    }

    /** Sends the task a record, which arrives only if the transaction commits. */
    void tick(String table, byte[] value);

    /** Asks for a commit as soon as the record at hand is processed. Otherwise one comes several times a second. */
    void commitSoon();
}
