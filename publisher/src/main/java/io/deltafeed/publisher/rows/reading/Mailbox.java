package io.deltafeed.publisher.rows.reading;

import io.deltafeed.core.DeltafeedException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Hands one reader's batches to the topology. A full one blocks the reader, so a slow broker fills no memory. */
public final class Mailbox implements AutoCloseable {
    /** Enough to keep a reader busy while a transaction commits. */
    private static final long MAX_BYTES = 2 << 20;

    /** What all the mailboxes of a process hold together. It is also their lock. */
    static final class Room {
        private static final long MAX_TOTAL_BYTES = 16 << 20;

        /** With more readers at work, the topology has better things to do than to wait for one. */
        private static final int FEW_READERS = 4;

        private long bytes;
        private int readers;
    }

    private final Room room;
    private final Deque<Batch> batches = new ArrayDeque<>();
    private long bytes;
    private boolean ended;
    private @Nullable DeltafeedException failure;
    private volatile boolean closed;

    Mailbox(Room room) {
        this.room = room;
        synchronized (room) {
            room.readers++;
        }
    }

    /** The next batch, or null if the reader has ended or has none soon enough. */
    public @Nullable Batch take(long deadlineNanos) {
        synchronized (room) {
            while (batches.isEmpty()
                    && !ended
                    && room.readers <= Room.FEW_READERS
                    && deadlineNanos - System.nanoTime() > 0) {
                await(deadlineNanos - System.nanoTime());
            }
            Batch batch = batches.poll();
            if (batch != null) {
                count(-batch.bytes());
            }
            return batch;
        }
    }

    public boolean hasBatch() {
        synchronized (room) {
            return !batches.isEmpty();
        }
    }

    /** Whether the reader has ended, and all of its batches are taken. */
    public boolean isDone() {
        synchronized (room) {
            return ended && batches.isEmpty();
        }
    }

    /** Why the reader ended, unless it reached its goal. */
    public @Nullable DeltafeedException failure() {
        synchronized (room) {
            return failure;
        }
    }

    /** Drops what it holds. The reader ends soon after. */
    @Override
    public void close() {
        synchronized (room) {
            closed = true;
            end(null);
            batches.clear();
            count(-bytes);
        }
    }

    boolean isClosed() {
        return closed;
    }

    void put(Batch batch) {
        synchronized (room) {
            while (!closed && (bytes >= MAX_BYTES || room.bytes >= Room.MAX_TOTAL_BYTES)) {
                await(Long.MAX_VALUE);
            }
            if (closed) {
                throw new CancellationException();
            }
            batches.add(batch);
            count(batch.bytes());
        }
    }

    void end(@Nullable DeltafeedException cause) {
        synchronized (room) {
            room.readers -= ended ? 0 : 1;
            ended = true;
            failure = cause;
            room.notifyAll();
        }
    }

    private void count(long moreBytes) {
        bytes += moreBytes;
        room.bytes += moreBytes;
        room.notifyAll();
    }

    private void await(long nanos) {
        try {
            TimeUnit.NANOSECONDS.timedWait(room, nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }
}
