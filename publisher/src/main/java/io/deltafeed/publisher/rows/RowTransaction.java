package io.deltafeed.publisher.rows;

import java.util.List;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The open transaction of one checkpoint partition's task. All that is written to it is committed together with the
 * record being processed, or not at all. If not, the task is closed.
 */
interface RowTransaction {
    byte @Nullable [] stored(String key);

    void store(String key, byte[] value);

    void send(byte @Nullable [] key, Outgoing record, List<Header> headers);

    /** Sends the task a record, and asks for a commit. The record arrives only if that succeeds. */
    void tickAndCommit(String table, byte[] value);
}
