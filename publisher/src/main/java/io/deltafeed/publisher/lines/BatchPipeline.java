package io.deltafeed.publisher.lines;

import io.deltafeed.log.LogHead;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Reservation;
import io.deltafeed.runtime.Shortage;
import java.time.Clock;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives a table's batches, and reads the next one on another thread while its caller commits. Nothing waits for that
 * thread to start: a batch that it has not begun is read by the caller.
 */
final class BatchPipeline implements AutoCloseable {
    /** What a batch is read from. */
    record Request(Checkpoint from, LogHead head, TopicInfo topic, BatchLimit limit) {
        /** A log that has only grown still holds the batch. If it was replaced, the batch after that finds out. */
        boolean isAnsweredBy(Request earlier) {
            return from.equals(earlier.from) && (head.equals(earlier.head) || head.version() > earlier.head.version());
        }
    }

    private record Ready(Request request, LineBatch batch) {}

    private final LineReader reader;
    private final MemoryBudget budget;
    private final Reservation memory;
    private final LongConsumer onOldestUnpublished;

    // Guarded by this, as the reader is.
    private @Nullable Request wanted;
    private @Nullable Ready ready;
    private long readyFromMillis;

    /** @param onOldestUnpublished is told the time of each batch's first commit, once that batch is the next to go */
    BatchPipeline(PublishedTable table, Clock clock, LongConsumer onOldestUnpublished) {
        this.reader = new LineReader(table, clock);
        this.budget = table.deltaLog().budget();
        this.memory = budget.newAccount().newReservation();
        this.onOldestUnpublished = onOldestUnpublished;
    }

    synchronized LineBatch read(Request request) {
        Ready found = ready;
        dropAhead();
        if (found == null || !request.isAnsweredBy(found.request())) {
            return reader.read(request, onOldestUnpublished);
        }
        onOldestUnpublished.accept(readyFromMillis);
        return found.batch();
    }

    /** Does nothing while memory is scarce. */
    void readAhead(Request request, Executor executor) {
        if (want(request)) {
            executor.execute(this::readWanted);
        }
    }

    /** Lets go of all that has been read ahead. */
    synchronized void pause() {
        dropAhead();
        reader.dropCommits();
    }

    @Override
    public synchronized void close() {
        dropAhead();
        reader.close();
    }

    private synchronized boolean want(Request request) {
        try {
            if (budget.hasPlenty()) {
                memory.reserve(request.limit().bytes());
                wanted = request;
            }
        } catch (Shortage takenMeanwhile) {
            wanted = null;
        }
        return wanted != null;
    }

    private synchronized void readWanted() {
        Request request = wanted;
        wanted = null;
        try {
            if (request != null) {
                ready = new Ready(request, reader.read(request, millis -> readyFromMillis = millis));
            }
        } catch (RuntimeException e) {
            // The caller reads this batch again, and so meets the failure itself if it lasts.
        }
    }

    private void dropAhead() {
        wanted = null;
        ready = null;
        memory.close();
    }
}
