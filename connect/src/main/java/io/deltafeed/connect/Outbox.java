package io.deltafeed.connect;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** The records of a task's next poll. It has room while those that Kafka has not yet acknowledged fit the task's memory. */
final class Outbox {
    /** A poll is a transaction. More records would outlive the collector's young generation, and fewer would wait for commits. */
    private static final int MAX_RECORDS = 10_000;

    private final AtomicLong releasedBytes = new AtomicLong();
    private List<SourceRecord> records = new ArrayList<>();
    private @Nullable EventRecord last;
    private long addedBytes;
    private long maxBytes;

    boolean hasRoom() {
        return records.size() < MAX_RECORDS && addedBytes - releasedBytes.get() < maxBytes;
    }

    /** Takes the task's present memory. It sleeps between looks, which spares each acknowledgement a lock. */
    void awaitRoom(long bytes, Duration patience) throws InterruptedException {
        maxBytes = bytes;
        for (long slept = 0; !hasRoom() && slept < patience.toMillis(); slept++) {
            Thread.sleep(1);
        }
    }

    boolean isEmpty() {
        return records.isEmpty();
    }

    void add(SourceRecord record) {
        records.add(record);
        if (record instanceof EventRecord event) {
            event.follow(last);
            last = event;
            addedBytes += event.heapBytes();
        }
    }

    List<SourceRecord> take() {
        List<SourceRecord> taken = records;
        records = new ArrayList<>();
        last = null;
        return taken;
    }

    /** The worker has let go of a record. Any thread may call this. */
    void release(EventRecord record) {
        releasedBytes.addAndGet(record.heapBytes());
    }
}
