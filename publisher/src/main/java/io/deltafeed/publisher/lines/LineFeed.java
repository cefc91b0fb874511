package io.deltafeed.publisher.lines;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.LogHead;
import io.deltafeed.log.Start;
import io.deltafeed.policy.Policy;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.status.Tracker;
import io.deltafeed.publisher.table.Checkpoint;
import io.deltafeed.publisher.table.Origin;
import io.deltafeed.publisher.table.PositionGuard;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.Memory;
import io.deltafeed.runtime.RateLimit;
import io.deltafeed.runtime.Shortage;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes one table, a transaction at a time. Each step starts from the checkpoint in Kafka, so after any failure
 * the next step is right again. One thread at a time.
 */
final class LineFeed implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LineFeed.class);

    /** In a large start, a table without a recent commit waits this long for others to share its transaction. */
    private static final Duration LINGER = Duration.ofMillis(80);

    enum Step {
        /** All versions up to the head are published, or the table is paused. */
        CURRENT,
        /** The table has got its first checkpoint. */
        STARTED,

        /** The checkpoint has changed, and the next step must start from it. */
        MOVED,
        /** Something was committed, and there is more. */
        BEHIND,
        /** Nothing was committed, since the next version is too large for this limit. */
        NEEDS_ROOM,
        /** A large version or a batch is half published, and the rest of it is being held ready. */
        HALF_SENT,
        /** Nothing was committed, since the limit of bytes is reached. */
        LIMITED,
        /** The table has no checkpoint, and where it starts is not known yet. */
        AWAITS_START
    }

    private record Settled(@Nullable Checkpoint checkpoint, LogHead head) {}

    private final PublishedTable table;
    private final Supplier<Optional<Start>> start;
    private final Tracker tracker;
    private final RateLimit.Sender byteLimit;
    private final BatchPipeline batches;
    /** The checkpoint and the head at which there was last nothing to do. A step that finds both unchanged needs no further call. */
    private @Nullable Settled settled;

    /** @param start is asked only while the table has no checkpoint */
    LineFeed(
            PublishedTable table,
            Supplier<Optional<Start>> start,
            Tracker tracker,
            RateLimit.Sender byteLimit,
            Clock clock) {
        this.table = table;
        this.start = start;
        this.tracker = tracker;
        this.byteLimit = byteLimit;
        this.batches = new BatchPipeline(table, clock, tracker::oldestUnpublished);
    }

    /**
     * @param end gives the head of the log, or the failure to find it
     * @param memory is told of the batch, if there is one; the caller releases that afterwards
     * @param ahead reads the next batch while this one commits; null unless the next step follows at once
     */
    Step step(Lease lease, Supplier<LogHead> end, BatchLimit limit, Memory memory, @Nullable Executor ahead) {
        TransactionLog kafka = lease.kafka();
        Checkpoint from = kafka.checkpoint(table.name());
        if (from != null) {
            tracker.at(from.completeVersion(), from.lines().epoch());
        }
        LogHead seen = end.get();
        // A head that was seen before the lease was opened may be older than the last owner's checkpoint.
        LogHead head = from != null && seen.version() < from.version()
                ? table.deltaLog().head()
                : seen;
        tracker.latest(head.version());
        if (table.publish().paused()) {
            tracker.paused();
            settled = new Settled(from, head);
            return Step.CURRENT;
        } else if (from == null) {
            Optional<Start> known = start.get();
            known.ifPresent(first -> start(first, lease, head, memory));
            return known.isPresent() ? Step.STARTED : Step.AWAITS_START;
        } else if (new Settled(from, head).equals(settled)) {
            return Step.CURRENT;
        }

        PositionGuard.ofLines(table).checkSettings(from, kafka.checkpointPartitions());
        try {
            return table.publish().lines() && from.linesOffSince() == null
                    ? publish(lease, from, head, limit, memory, ahead)
                    : withoutLines(lease, from, head);
        } catch (DeltafeedException e) {
            if (!recovers(lease, from, e)) {
                throw Policy.redact(table.config().policy(), e);
            }
            return Step.MOVED;
        }
    }

    private Step publish(
            Lease lease, Checkpoint from, LogHead head, BatchLimit usual, Memory memory, @Nullable Executor ahead) {
        TopicInfo topic = topicOf(from, lease);
        boolean hasWork = from.completeVersion() < head.version();
        if (hasWork && !byteLimit.mayStart()) {
            return Step.LIMITED;
        } else if (!hasWork
                && (lease.kafka().wasWrittenAt(table.name(), head)
                        || from.anchor().isHead(table.deltaLog(), head))) {
            settled = new Settled(from, head);
            return Step.CURRENT;
        }
        BatchLimit limit = usual.atMost(byteLimit.room());
        reserve(memory, limit);
        LineBatch batch = batches.read(new BatchPipeline.Request(from, head, topic, limit));
        Checkpoint reached = batch.checkpoint();
        boolean moved = !reached.equals(from);
        if (moved) {
            // Other tables may have used up the room while this batch was being read.
            if (!byteLimit.trySpend(batch.bytes())) {
                return Step.LIMITED;
            }
            if (ahead != null && limit.equals(usual) && reached.completeVersion() < head.version()) {
                batches.readAhead(new BatchPipeline.Request(reached, head, topic, limit), ahead);
            }
            LineBatch committed = commit(lease, from, batch);
            if (committed == null) {
                return Step.MOVED;
            }
            int count = committed.lines().size();
            report(committed);
            if (count < batch.lines().size()) {
                batches.keep(committed.checkpoint(), batch.after(count));
                return Step.HALF_SENT;
            }
        }
        if (reached.completeVersion() < head.version()) {
            return !moved ? Step.NEEDS_ROOM : reached.position() != null ? Step.HALF_SENT : Step.BEHIND;
        }
        settled = new Settled(reached, head);
        return Step.CURRENT;
    }

    /** The head up to which the last step has published. */
    LogHead settledHead() {
        return requireNonNull(settled).head();
    }

    /** Lets go of what has been read ahead, which would add up if every waiting table kept it. */
    void pause() {
        batches.pause();
    }

    /** Lets go of open files. The feed can still be used. */
    @Override
    public void close() {
        batches.close();
    }

    private void start(Start first, Lease lease, LogHead head, Memory memory) {
        Checkpoint pinned;
        try {
            pinned = LineStart.pin(table, first, () -> LineStart.newTarget(table, lease.kafka()));
        } catch (DeltafeedException e) {
            throw Policy.redact(table.config().policy(), e);
        }
        if (!startsWithLines(lease, pinned, head, memory) && !replace(lease, null, pinned, head)) {
            return;
        }
        Origin origin = pinned.lines();
        LOG.info(
                "{} starts with {} version {}, into {}",
                table.name(),
                origin.snapshot() == null ? "the changes of" : "a snapshot of",
                origin.start(),
                table.publish().lines() ? pinned.target().topic() : table.rows().topic());
    }

    /**
     * Commits the first lines with the first checkpoint, which halves the transactions of a large lake's start. Returns
     * false, with nothing written, if anything is in the way. The start is then pinned alone, and the next step meets the cause.
     */
    private boolean startsWithLines(Lease lease, Checkpoint pinned, LogHead head, Memory memory) {
        BatchLimit limit = BatchLimit.SMALL;
        if (!table.publish().lines()
                || pinned.position() != null
                || pinned.version() >= head.version()
                || byteLimit.room() < limit.bytes()) {
            return false;
        }
        try {
            TopicInfo topic = topicOf(pinned, lease);
            reserve(memory, limit);
            LineBatch batch = batches.read(new BatchPipeline.Request(pinned, head, topic, limit));
            LineBatch committed = byteLimit.trySpend(batch.bytes()) ? commit(lease, null, batch) : null;
            if (committed != null) {
                report(committed);
            }
            return committed != null;
        } catch (DeltafeedException | Shortage inTheWay) {
            return false;
        }
    }

    /** Replaces the checkpoint. False, with nothing written, if the table is no longer at {@code from}. */
    private boolean replace(Lease lease, @Nullable Checkpoint from, Checkpoint to, LogHead head) {
        return commit(lease, from, LineBatch.withoutLines(table.name(), to).seenAt(head)) != null;
    }

    private @Nullable LineBatch commit(Lease lease, @Nullable Checkpoint from, LineBatch batch) {
        boolean isOneOfMany = batch.isRoutine() && table.deltaLog().lane().isSwamped();
        return lease.commit(from, batch, isOneOfMany ? LINGER : Duration.ZERO);
    }

    private TopicInfo topicOf(Checkpoint checkpoint, Lease lease) {
        return PositionGuard.ofLines(table)
                .checkTopic(
                        checkpoint.target(),
                        lease.kafka().topic(checkpoint.target().topic()));
    }

    private void reserve(Memory memory, BatchLimit limit) {
        memory.reserve(Math.min(limit.bytes(), table.deltaLog().budget().largestCreditBytes()));
    }

    private void report(LineBatch committed) {
        tracker.committed(committed.lines().size());
        tracker.at(
                committed.checkpoint().completeVersion(),
                committed.checkpoint().lines().epoch());
        tracker.within(committed.progress());
    }

    private Step withoutLines(Lease lease, Checkpoint from, LogHead head) {
        boolean isOn = table.publish().lines();
        Checkpoint reached = isOn
                ? LineSwitch.turnedOn(table, from, lease.kafka())
                : LineSwitch.whileOff(table, from, head.version());
        boolean moved = !reached.equals(from);
        if (moved) {
            if (!replace(lease, from, reached, head)) {
                return Step.MOVED;
            }
            LineSwitch.notice(table, from).ifPresent(notice -> LOG.warn("{}: {}", table.name(), notice));
            tracker.committed(0);
            tracker.at(reached.completeVersion(), reached.lines().epoch());
        }
        settled = isOn || reached.completeVersion() < head.version() ? null : new Settled(reached, head);
        return settled != null ? Step.CURRENT : Step.MOVED;
    }

    /** Moves both parts to a snapshot, if the table does so by itself and is not at that very snapshot already. */
    private boolean recovers(Lease lease, Checkpoint from, DeltafeedException failure) {
        boolean isInSnapshot = from.lines().snapshot() != null
                && from.nextVersion() == from.lines().start();
        if (!table.recoversFrom(failure) || (isInSnapshot && failure.code() == ErrorCode.FILE_MISSING)) {
            return false;
        }
        Checkpoint pinned = LineStart.pin(table, Start.SNAPSHOT, from::target);
        Checkpoint moved = pinned.withOrigins(
                        pinned.lines().withEpoch(from.lines().epoch() + 1),
                        pinned.rows().withEpoch(from.rows().epoch() + 1))
                .withLinesOffSince(from.linesOffSince() == null ? pinned.linesOffSince() : from.linesOffSince());
        if (isInSnapshot
                && pinned.anchor().equals(from.anchor())
                && Objects.equals(pinned.lines().snapshot(), from.lines().snapshot())) {
            return false;
        }
        if (commit(lease, from, LineBatch.withoutLines(table.name(), moved)) != null) {
            tracker.recovered(
                    Policy.redact(table.config().policy(), failure),
                    moved.lines().start());
        }
        return true;
    }
}
