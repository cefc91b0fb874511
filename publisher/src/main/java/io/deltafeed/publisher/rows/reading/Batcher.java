package io.deltafeed.publisher.rows.reading;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.Anchor;
import io.deltafeed.publisher.feed.TopicInfo;
import io.deltafeed.publisher.rows.cursor.Cursor;
import io.deltafeed.publisher.status.WayOut;
import io.deltafeed.rows.RowEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gathers a reader's events into batches, each of which begins at the cursor where the last one ended. */
final class Batcher {
    private static final int BATCH_BYTES = 128 << 10;
    private static final long MAX_AGE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    /** More than the framing of a record, and of a batch that holds it alone, takes in Kafka. */
    private static final int RECORD_OVERHEAD_BYTES = 128;

    private final CursorGuard guard;
    private final Mailbox mailbox;
    private @Nullable Cursor sent;
    private Cursor reached;
    private TopicInfo topic;
    private List<RowEvent> events = new ArrayList<>();
    private long bytes;
    private long sentNanos = System.nanoTime();

    Batcher(@Nullable Cursor stored, Cursor start, CursorGuard guard, Mailbox mailbox) {
        this.guard = guard;
        this.mailbox = mailbox;
        this.sent = stored;
        this.reached = start;
        this.topic = guard.topic(start);
    }

    Cursor reached() {
        return reached;
    }

    /** Returns whether that filled a batch. */
    boolean add(Anchor version, RowEvent event) {
        int size = event.size() + RECORD_OVERHEAD_BYTES;
        if (size > topic.maxRecordBytes()) {
            throw ErrorCode.RECORD_TOO_LARGE.error("A row of version " + version.version() + " needs " + size
                    + " bytes, and " + topic.maxRecordBytes()
                    + " are allowed by the topic's max.message.bytes and the producer's max.request.size."
                    + " Leave its large columns out with rows.columns, or raise the limit. "
                    + WayOut.allowRecord(topic.name(), size));
        }
        events.add(event);
        bytes += size;
        reached = reached.inside(version, event.next());
        if (bytes < BATCH_BYTES) {
            return false;
        }
        send();
        return true;
    }

    void finish(Anchor version) {
        reached = reached.after(version);
        if (System.nanoTime() - sentNanos > MAX_AGE_NANOS) {
            send();
        }
    }

    void sendIfMoved() {
        if (!reached.equals(sent)) {
            send();
        }
    }

    void send() {
        topic = guard.topic(reached);
        mailbox.put(new Batch(sent, events, bytes, reached));
        sent = reached;
        sentNanos = System.nanoTime();
        events = new ArrayList<>();
        bytes = 0;
    }
}
