package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import io.deltafeed.policy.Policy;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.VersionProgress;
import io.deltafeed.runtime.Parking;
import io.deltafeed.runtime.Workload;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Reads one table's events from a cursor to the last version that a checkpoint has whole. It keeps each batch until its
 * transaction has committed, so that a failed transaction costs no reading or sorting. It also checks whatever Kafka
 * would refuse, because a failed write interrupts the other tables of its transaction. Thread-safe.
 *
 * <pre>
 * state     when                                        next
 * Opening   the cursor and the topic pass all checks    Reading
 * either    a check, the stream or a record fails       Failed, which gives no more events
 * any       it is closed                                Closed
 * </pre>
 */
final class RowReader implements AutoCloseable {
    private static final Duration TOPIC_CHECK_INTERVAL = Duration.ofSeconds(1);
    private static final Duration PARKED_FOR = Duration.ofMinutes(1);

    /**
     * @param recoverFrom present if it is to start with a snapshot, because the reader before it failed so
     * @param wantsHeartbeat whether it gives a heartbeat if the table has nothing after the cursor
     * @param isPaced whether a limit holds its events back
     * @param workload among which it waits for its turn to open
     */
    record Request(
            @Nullable Cursor stored,
            Checkpoint checkpoint,
            @Nullable DeltafeedException recoverFrom,
            boolean wantsHeartbeat,
            boolean isPaced,
            Workload workload) {}

    private sealed interface State {}

    private record Opening() implements State {}

    private record Reading(BatchSource source, Cursor start) implements State {}

    private record Failed(DeltafeedException cause) implements State {}

    private record Closed() implements State {}

    private final PublishedTable table;
    private final Request request;
    private final TopicAccess kafka;
    private final RowOpening opening;
    private final Deque<RowBatch> unsent = new ArrayDeque<>();
    private final Deque<RowBatch> uncommitted = new ArrayDeque<>();

    /** What will not be sent after a failure. It stays open, since a part of it may be on its way. */
    private final List<RowBatch> abandoned = new ArrayList<>();

    private @Nullable RowBatch lastCommitted;
    private volatile State state = new Opening();
    private volatile @Nullable Destinations topics;
    private volatile Runnable leaveCrowd = () -> {};
    private volatile boolean hasCommittedEvents;
    private volatile @Nullable Cursor committed;

    /** Returns at once. */
    RowReader(PublishedTable table, Request request, TopicAccess kafka, RowWarnings warnings, RoutineReaders crowd) {
        this.table = table;
        this.committed = request.stored();
        this.request = request;
        this.kafka = kafka;
        this.opening = new RowOpening(table, request, kafka);
        inBackground(request.workload(), () -> table.deltaLog().atOneMoment(() -> open(warnings, crowd)));
    }

    /** For readers whose task has closed. After a failed transaction or a rebalance, the same process usually gets it back. */
    static Parking<String, RowReader> newParking() {
        return new Parking<>(Long.MAX_VALUE, PARKED_FOR, RowReader::close);
    }

    /** The last version that it reads. */
    long goal() {
        return request.checkpoint().completeVersion();
    }

    /** The next batch, or null if there is none within that time. It counts as sent. */
    synchronized @Nullable RowBatch next(Duration patience) {
        long deadlineNanos = System.nanoTime() + patience.toNanos();
        Threads.await(this, () -> !(state instanceof Opening), deadlineNanos);
        fetch(Duration.ofNanos(deadlineNanos - System.nanoTime()));
        RowBatch batch = unsent.poll();
        if (batch != null) {
            uncommitted.add(batch);
            if (!batch.isStep()) {
                leaveCrowd.run();
            }
        }
        return batch;
    }

    /**
     * Takes back the part of the last batch that starts at that index, and returns the cursor before that part.
     *
     * @param from the cursor before the batch
     */
    synchronized Cursor takeBack(int index, Cursor from) {
        RowBatch whole = uncommitted.removeLast();
        uncommitted.add(whole.before(index, from));
        if (state instanceof Reading) {
            unsent.addFirst(whole.from(index));
        } else {
            abandoned.add(whole);
        }
        return uncommitted.getLast().to();
    }

    synchronized boolean hasBatch() {
        fetch(Duration.ZERO);
        return !unsent.isEmpty();
    }

    /** Where the batches go that are more than a step. */
    Destinations topics() {
        return requireNonNull(topics);
    }

    /** Takes note that all that has been sent is in Kafka for good. */
    synchronized void committed() {
        for (RowBatch batch = uncommitted.poll(); batch != null; batch = uncommitted.poll()) {
            committed = batch.to();
            lastCommitted = batch;
            if (batch.kind() instanceof RowBatch.OfVersion) {
                hasCommittedEvents = true;
            }
            batch.close();
        }
    }

    /** Goes on from the cursor that Kafka has, after a transaction of unknown outcome. Returns false if it cannot. */
    @SuppressWarnings("ReferenceEquality") // A table whose settings have not changed is the same object.
    synchronized boolean resume(PublishedTable wanted, Checkpoint latest, @Nullable Cursor stored) {
        if (state instanceof Failed
                || wanted != table
                || !latest.rows().equals(request.checkpoint().rows())) {
            return false;
        } else if (Destinations.haveRefused(table, kafka)) {
            // A new reader checks the topic before it sends anything.
            return false;
        } else if (!uncommitted.isEmpty() && uncommitted.getLast().to().isStoredAs(stored)) {
            committed();
        }
        while (!uncommitted.isEmpty()) {
            unsent.addFirst(uncommitted.removeLast());
        }
        Cursor at = committed;
        return at == null ? stored == null : at.isStoredAs(stored);
    }

    /** No more events are sent, not even those that have been read. */
    synchronized void fail(DeltafeedException cause) {
        if (state instanceof Opening || state instanceof Reading) {
            enter(new Failed(cause));
            // The step to a new cursor still goes out, since a lost cursor must be recorded as lost.
            abandoned.addAll(unsent);
            unsent.removeIf(batch -> !batch.isStep());
        }
    }

    /** Whether it has reached its goal or failed, and all that it gave is committed. */
    synchronized boolean isDone() {
        return !hasBatch()
                && uncommitted.isEmpty()
                && (state instanceof Failed
                        || (state instanceof Reading reading && reading.source().isFinished()));
    }

    /** Whether its position has passed every check and is committed, and nothing has failed. */
    synchronized boolean isReading() {
        return state instanceof Reading && !startsWithStep(unsent) && !startsWithStep(uncommitted);
    }

    /** How far the version after its committed cursor has got. Null unless it is reading one. */
    synchronized @Nullable VersionProgress progress() {
        Cursor at = committed;
        if (!(state instanceof Reading reading) || at == null || at.nextVersion() > goal()) {
            return null;
        }
        return new VersionProgress(
                at.nextVersion(),
                at.snapshot() != null,
                lastCommitted == null ? 0 : lastCommitted.shareSent(),
                unsent.isEmpty() && uncommitted.isEmpty() ? reading.source().shareSorted() : OptionalDouble.empty());
    }

    boolean isOpening() {
        return state instanceof Opening;
    }

    boolean hasCommittedEvents() {
        return hasCommittedEvents;
    }

    @Nullable
    DeltafeedException failure() {
        return state instanceof Failed failed ? failed.cause() : null;
    }

    /** See {@link RowOpening#latestVersion}. */
    OptionalLong latestVersion() {
        return opening.latestVersion();
    }

    /** The time of the oldest commit that is not sent whole, once that is known. */
    synchronized OptionalLong oldestCommitMillis() {
        EventBatch next = unsent.isEmpty() ? null : unsent.element().events();
        return next != null
                ? OptionalLong.of(next.commitMillis())
                : state instanceof Reading reading ? reading.source().nextCommitMillis() : OptionalLong.empty();
    }

    @Override
    public synchronized void close() {
        enter(new Closed());
        for (Collection<RowBatch> batches : List.of(unsent, uncommitted, abandoned)) {
            batches.forEach(RowBatch::close);
            batches.clear();
        }
    }

    private void enter(State next) {
        if (state instanceof Reading reading) {
            reading.source().close();
        }
        state = next;
        notifyAll();
    }

    private void open(RowWarnings warnings, RoutineReaders crowd) {
        opening.open(warnings, this::recordLoss).ifPresent(opened -> {
            if (request.workload() == Workload.ROUTINE && opened.start().nextVersion() <= goal()) {
                leaveCrowd = crowd.enter(table.deltaLog().lane());
            }
            begin(opened);
        });
    }

    private synchronized void recordLoss(Cursor lost) {
        unsent.add(RowBatch.withoutRecords(new RowBatch.Step(), lost));
    }

    private synchronized void begin(RowOpening.Opened opened) {
        if (state instanceof Opening) {
            topics = opened.topics();
            opened.firstBatch().ifPresent(unsent::add);
            enter(new Reading(
                    new BatchSource(table, kafka, topics().rows(), opened.start(), goal(), request.isPaced()),
                    opened.start()));
            checkTopicLater();
        }
    }

    /** A reader that has sent nothing yet may be one of thousands that wait. */
    private void checkTopicLater() {
        table.deltaLog()
                .lane()
                .after(
                        TOPIC_CHECK_INTERVAL,
                        () -> inBackground(
                                hasCommittedEvents ? Workload.SMALL : Workload.ROUTINE, this::checkTopicWhileReading));
    }

    private void checkTopicWhileReading() {
        if (state instanceof Reading reading) {
            Cursor at = committed;
            topics = Destinations.check(
                    table, at != null && at.epoch() == reading.start().epoch() ? at : reading.start(), kafka);
            checkTopicLater();
        }
    }

    private void fetch(Duration patience) {
        if (unsent.isEmpty() && state instanceof Reading reading) {
            try {
                Optional.ofNullable(reading.source().poll(patience, uncommitted.isEmpty()))
                        .ifPresent(unsent::add);
            } catch (DeltafeedException e) {
                fail(e);
            }
        }
    }

    private void inBackground(Workload workload, Runnable step) {
        table.deltaLog().lane().blocking(workload).execute(() -> {
            try {
                if (!(state instanceof Closed)) {
                    step.run();
                }
            } catch (RuntimeException | Error e) {
                fail(Policy.redact(table.config().policy(), DeltafeedException.of(e, table.id(Part.ROWS))));
            }
        });
    }

    private static boolean startsWithStep(Deque<RowBatch> batches) {
        return !batches.isEmpty() && batches.element().isStep();
    }
}
