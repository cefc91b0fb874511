package io.deltafeed.publisher.rows;

import io.deltafeed.publisher.table.RowTarget;
import io.deltafeed.rows.RowEvent;
import org.jspecify.annotations.Nullable;

/**
 * The open transaction of one checkpoint partition's task. All that is written to it is committed together with the
 * record being processed, or not at all. If not, the task is closed.
 */
interface RowTransaction {
    byte @Nullable [] stored(String key);

    void store(String key, byte[] value);

    /** With its tombstone, if it has one. */
    void send(String table, RowTarget target, RowEvent event);

    /** Sends the task a record, and asks for a commit. The record arrives only if that succeeds. */
    void tickAndCommit(String table, byte[] value);
}
