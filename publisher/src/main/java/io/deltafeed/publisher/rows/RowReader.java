package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.policy.Policy;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.status.Gap;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.publisher.table.RowTarget;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.runtime.Workload;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one table's events from a cursor to the last version that a checkpoint has whole. It keeps each batch until its
 * transaction has committed, so that a failed transaction costs no reading or sorting. Thread-safe.
 *
 * <p>It also checks whatever Kafka would refuse, because a failed write stops the topology for every table.
 */
final class RowReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RowReader.class);
    private static final Duration TOPIC_CHECK_INTERVAL = Duration.ofSeconds(1);

    private record Reading(BatchSource source, Cursor start) {}

    private final PublishedTable table;
    private final Checkpoint checkpoint;
    private final Takeover kafka;
    private final RowWarnings warnings;
    private final Deque<RowBatch> unsent = new ArrayDeque<>();
    private final Deque<RowBatch> uncommitted = new ArrayDeque<>();
    private @Nullable Cursor committed;
    private @Nullable Reading reading;
    private @Nullable TopicInfo topic;
    private OptionalLong latestVersion = OptionalLong.empty();
    private @Nullable DeltafeedException failure;
    private boolean hasCommittedEvents;
    private boolean closed;

    private RowReader(
            PublishedTable table,
            @Nullable Cursor stored,
            Checkpoint checkpoint,
            Takeover kafka,
            RowWarnings warnings) {
        this.warnings = warnings;
        this.table = table;
        this.committed = stored;
        this.checkpoint = checkpoint;
        this.kafka = kafka;
    }

    /**
     * Returns at once.
     *
     * @param recoverFrom present if it is to start with a snapshot, because the reader before it failed so
     */
    static RowReader start(
            PublishedTable table,
            @Nullable Cursor stored,
            Checkpoint checkpoint,
            Takeover kafka,
            RowWarnings warnings,
            @Nullable DeltafeedException recoverFrom) {
        RowReader reader = new RowReader(table, stored, checkpoint, kafka, warnings);
        reader.inBackground(() -> reader.open(stored, recoverFrom));
        return reader;
    }

    PublishedTable table() {
        return table;
    }

    Checkpoint checkpoint() {
        return checkpoint;
    }

    /** The next batch, or null if there is none within that time. It counts as sent. */
    synchronized @Nullable RowBatch next(Duration patience) {
        long deadlineNanos = System.nanoTime() + patience.toNanos();
        for (long left = patience.toNanos(); left > 0 && isOpening(); left = deadlineNanos - System.nanoTime()) {
            await(left);
        }
        fetch(Duration.ofNanos(deadlineNanos - System.nanoTime()));
        RowBatch batch = unsent.poll();
        if (batch != null) {
            uncommitted.add(batch);
        }
        return batch;
    }

    synchronized boolean hasBatch() {
        fetch(Duration.ZERO);
        return !unsent.isEmpty();
    }

    /** The topic of the batches that have events. */
    synchronized TopicInfo topic() {
        return requireNonNull(topic);
    }

    /** All that has been sent is in Kafka for good. */
    synchronized void committed() {
        for (RowBatch batch = uncommitted.poll(); batch != null; batch = uncommitted.poll()) {
            committed = batch.to();
            hasCommittedEvents |= !batch.isStep();
            batch.close();
        }
    }

    /** After a transaction of unknown outcome: goes on from the cursor that Kafka has, if it can. */
    synchronized boolean resumeAt(@Nullable Cursor stored) {
        if (failure != null) {
            return false;
        } else if (!uncommitted.isEmpty() && uncommitted.getLast().to().equals(stored)) {
            committed();
        }
        while (!uncommitted.isEmpty()) {
            unsent.addFirst(uncommitted.removeLast());
        }
        return Objects.equals(committed, stored);
    }

    /** Nothing more is sent, not even what has been read. */
    synchronized void fail(DeltafeedException cause) {
        failure = failure == null ? cause : failure;
        // The step to a new cursor still goes out, since a lost cursor must be recorded as lost.
        unsent.stream().filter(batch -> !batch.isStep()).toList().forEach(batch -> {
            unsent.remove(batch);
            batch.close();
        });
        closeStream();
        notifyAll();
    }

    /** Whether it has reached its goal or failed, and all that it gave is committed. */
    synchronized boolean isDone() {
        return !hasBatch()
                && uncommitted.isEmpty()
                && (failure != null || (reading != null && reading.source().isFinished()));
    }

    /** Whether its position has passed every check and is committed, and nothing has failed. */
    synchronized boolean isReading() {
        return reading != null && failure == null && !(startsWithStep(unsent) || startsWithStep(uncommitted));
    }

    /** Why the rows that it has committed are not whole. Only while it {@link #isReading}. */
    synchronized @Nullable Gap gap() {
        return Gaps.of(table, requireNonNull(committed).coverage(), Optional.of(topic()));
    }

    synchronized boolean hasCommittedEvents() {
        return hasCommittedEvents;
    }

    synchronized @Nullable DeltafeedException failure() {
        return failure;
    }

    /** The table's, when this began. */
    synchronized OptionalLong latestVersion() {
        return latestVersion;
    }

    /** The time of the oldest commit that is not sent whole, once that is known. */
    synchronized OptionalLong oldestCommitMillis() {
        EventBatch next = unsent.isEmpty() ? null : unsent.element().events();
        return next != null
                ? OptionalLong.of(next.commitMillis())
                : reading == null ? OptionalLong.empty() : reading.source().nextCommitMillis();
    }

    @Override
    public synchronized void close() {
        closed = true;
        closeStream();
        Stream.concat(unsent.stream(), uncommitted.stream()).forEach(RowBatch::close);
        unsent.clear();
        uncommitted.clear();
    }

    private void open(@Nullable Cursor stored, @Nullable DeltafeedException recoverFrom) {
        // A later move has replaced this checkpoint. The reader stays idle until the topology reaches the newer one.
        if (kafka.hasOverruled(table.name(), checkpoint)) {
            return;
        }
        table.requireOwnKeys();
        long latest = table.deltaLog().latestVersion();
        synchronized (this) {
            latestVersion = OptionalLong.of(latest);
        }
        RowStart starts = new RowStart(table, checkpoint, latest, kafka);
        Cursor found = recoverFrom == null ? starts.cursor(stored) : starts.recovery(stored, recoverFrom);
        if (stored == null && found.target() == null) {
            synchronized (this) {
                unsent.add(RowBatch.stepTo(found));
            }
        }
        Cursor checked = PositionGuard.ofRows(table, found).checkSettings(found, checkpoint);
        checkTopic(checked);
        Cursor start = starts.withHealing(checked, requireNonNull(found.target()), topic());
        warnings.logOnce(start, latest);
        long goal = checkpoint.completeVersion();
        if (start.nextVersion() <= goal && latest < goal) {
            // The log is shorter than the checkpoint, so this throws TABLE_REPLACED.
            checkpoint.anchor().requireIn(table.deltaLog(), latest);
        }
        begin(stored, start, goal);
    }

    private synchronized void begin(@Nullable Cursor stored, Cursor start, long goal) {
        if (!closed) {
            if (!start.equals(stored)) {
                unsent.add(RowBatch.stepTo(start));
            }
            reading = new Reading(new BatchSource(table, kafka, topic(), start, goal), start);
            checkTopicLater();
            notifyAll();
        }
    }

    private void checkTopic(Cursor at) {
        RowTarget target = requireNonNull(at.target());
        TopicInfo checked = PositionGuard.ofRows(table, at).checkTopic(target, kafka.topic(target.topic()));
        kafka.requireWritable(checked.name());
        synchronized (this) {
            topic = checked;
        }
    }

    private void checkTopicLater() {
        table.deltaLog()
                .lane()
                .after(
                        TOPIC_CHECK_INTERVAL,
                        () -> inBackground(() -> {
                            Cursor at = cursorWhileReading();
                            if (at != null) {
                                checkTopic(at);
                                checkTopicLater();
                            }
                        }));
    }

    private synchronized @Nullable Cursor cursorWhileReading() {
        if (reading == null || failure != null || closed) {
            return null;
        }
        return committed != null && committed.epoch() == reading.start().epoch() ? committed : reading.start();
    }

    private void fetch(Duration patience) {
        if (unsent.isEmpty() && reading != null && failure == null && !closed) {
            try {
                Optional.ofNullable(reading.source().poll(patience, uncommitted.isEmpty()))
                        .ifPresent(unsent::add);
            } catch (DeltafeedException e) {
                fail(e);
            }
        }
    }

    private void inBackground(Runnable errand) {
        table.deltaLog().lane().errands(Workload.SMALL).execute(() -> {
            try {
                if (!isClosed()) {
                    errand.run();
                }
            } catch (DeltafeedException e) {
                fail(Policy.redact(table.config().policy(), e));
            } catch (RuntimeException | Error e) {
                LOG.error("Unexpected failure in the rows of {}", table.name(), e);
                fail(DeltafeedException.unexpected(e));
            }
        });
    }

    private synchronized boolean isClosed() {
        return closed;
    }

    private static boolean startsWithStep(Deque<RowBatch> batches) {
        return !batches.isEmpty() && batches.element().isStep();
    }

    private boolean isOpening() {
        return reading == null && failure == null;
    }

    private void closeStream() {
        if (reading != null) {
            reading.source().close();
        }
    }

    private void await(long nanos) {
        try {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
