package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.publisher.kafka.TopicInfo;
import io.deltafeed.publisher.kafka.Topics;
import io.deltafeed.publisher.status.Part;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.rows.SnapshotDeletes;
import io.deltafeed.rows.pairing.LastRecords;
import io.deltafeed.runtime.Lane;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Shortage;
import io.deltafeed.runtime.Workload;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds, in the background, the keys that a snapshot must delete: those whose last record is an event of this table from
 * before the snapshot began, here or in a topic that the rows have left. The topics say which they are, so a sweep can be repeated after a crash. It reads
 * and sorts in short steps, and holds no memory between them. Thread-safe.
 */
final class Sweep implements AutoCloseable {

    private static final long MAX_SORT_BYTES = 16 << 20;
    private static final Duration STEP = Duration.ofSeconds(1);
    private static final int RECORDS_PER_STEP = 1 << 20;
    private static final int KEY_BYTES_PER_BATCH = 128 << 10;

    enum Scope {
        /**
         * Keys in another spelling or partition than a row would get now. A mirror may take such a key for a current
         * one, so they go before the snapshot's rows.
         */
        OUTDATED_KEYS,
        /** All that the snapshot has not written again. */
        ALL_KEYS
    }

    private final PublishedTable table;
    private final TopicAccess kafka;
    private final TopicInfo topic;
    private final Cursor cursor;
    private final Scope scope;
    private final byte @Nullable [] unsentKey;
    private final MemoryBudget.Account account;
    private final long sortBytes;

    // Used by one step at a time.
    private final LastRecords records;
    private @Nullable Sequence<ConsumerRecords<byte[], byte[]>> scan;
    private long recordsScanned;
    private volatile @Nullable SnapshotDeletes deletes;
    private final Map<Integer, Long> offsetsScanned = new HashMap<>();
    private long offsetsInAll;
    private volatile double shareScanned;
    private boolean hasScanned;

    /** One key waits until it is known whether it is the last. */
    private LastRecords.@Nullable Key heldBack;

    // Guarded by this.
    private final Deque<List<RowBatch.Deletion>> found = new ArrayDeque<>();
    private long foundBytes;
    private @Nullable DeltafeedException failure;
    private boolean isStarted;
    private boolean hasFoundAll;
    private boolean hasStep;
    private boolean isRunning;
    private boolean closed;

    /** @param unsentKey that of the snapshot's last row, which is still held back */
    Sweep(
            PublishedTable table,
            TopicAccess kafka,
            TopicInfo topic,
            Cursor cursor,
            Scope scope,
            byte @Nullable [] unsentKey) {
        MemoryBudget budget = table.deltaLog().budget();
        this.table = table;
        this.kafka = kafka;
        this.topic = topic;
        this.cursor = cursor;
        this.scope = scope;
        this.unsentKey = unsentKey;
        this.account = budget.newAccount();
        this.sortBytes = Math.min(MAX_SORT_BYTES, budget.capacityBytes() / 16);
        this.records = new LastRecords(table.rowOptions().spill().withMemory(sortBytes), account);
    }

    synchronized void start() {
        isStarted = true;
        stepIfDue();
    }

    /** What its deletions belong to. Only once it has given some. */
    RowBatch.OfVersion version() {
        SnapshotDeletes events = requireNonNull(deletes);
        return new RowBatch.OfVersion(events.commitMillis(), events.shape());
    }

    /** About which share of the topic has been read. */
    double shareScanned() {
        return shareScanned;
    }

    /** The next deletions. Null if none are known yet, and none once all have been given. */
    synchronized @Nullable List<RowBatch.Deletion> poll() {
        if (failure != null) {
            throw failure;
        }
        List<RowBatch.Deletion> deletions = found.poll();
        foundBytes -= deletions == null ? 0 : bytesOf(deletions);
        stepIfDue();
        return deletions == null && hasFoundAll ? List.of() : deletions;
    }

    @Override
    public synchronized void close() {
        if (!closed && !isRunning) {
            account.dropCredit();
            // Closing a consumer may wait for the broker.
            table.deltaLog().lane().blocking(Workload.SMALL).execute(this::letGo);
        }
        closed = true;
        found.clear();
    }

    private void stepIfDue() {
        if (isStarted && !hasStep && !hasFoundAll && !closed && failure == null && foundBytes <= sortBytes / 4) {
            hasStep = true;
            long bytes = 3 * sortBytes;
            Lane lane = table.deltaLog().lane();
            account.waitForCredit(
                    bytes, bytes, lane, () -> lane.blocking(Workload.BACKLOG).execute(this::run));
        }
    }

    private void run() {
        synchronized (this) {
            if (closed) {
                return;
            }
            isRunning = true;
        }
        List<RowBatch.Deletion> deletions = List.of();
        DeltafeedException outcome = null;
        try {
            // A turn that ended whenever the sort is full would queue behind every stream again and again.
            Lane lane = table.deltaLog().lane();
            long endNanos = lane.nanoTime() + STEP.toNanos();
            do {
                deletions = step();
            } while (deletions.isEmpty() && !records.isFinished() && lane.nanoTime() - endNanos < 0);
        } catch (Shortage e) {
            outcome = ErrorCode.RECORD_TOO_LARGE.error(
                    "The keys in " + topic.name() + " are too large to sort with this heap. Raise -Xmx.");
        } catch (RuntimeException | Error e) {
            outcome = DeltafeedException.of(e, table.id(Part.ROWS));
        }
        account.dropCredit();
        if (!endStep(deletions, outcome)) {
            letGo();
        }
    }

    /** Returns whether the sweep is still wanted. */
    private synchronized boolean endStep(List<RowBatch.Deletion> deletions, @Nullable DeltafeedException outcome) {
        if (!deletions.isEmpty()) {
            found.add(deletions);
            foundBytes += bytesOf(deletions);
        }
        failure = outcome;
        hasFoundAll = records.isFinished();
        hasStep = false;
        isRunning = false;
        stepIfDue();
        return !closed;
    }

    private List<RowBatch.Deletion> step() {
        if (!hasScanned) {
            scanSome();
        }
        List<LastRecords.Key> keys = hasScanned ? records.next(RECORDS_PER_STEP, KEY_BYTES_PER_BATCH) : List.of();
        if (records.isFinished()) {
            records.close();
        } else {
            records.rest();
        }
        List<RowBatch.Deletion> deletions = new ArrayList<>();
        for (LastRecords.Key key : keys) {
            release(false).ifPresent(deletions::add);
            heldBack = key;
        }
        if (records.isFinished()) {
            release(scope == Scope.ALL_KEYS).ifPresent(deletions::add);
        }
        return deletions;
    }

    private Optional<RowBatch.Deletion> release(boolean endsSnapshot) {
        return Optional.ofNullable(heldBack)
                .map(key -> new RowBatch.Deletion(key, requireNonNull(deletes).valueFor(key.bytes(), endsSnapshot)));
    }

    private static long bytesOf(List<RowBatch.Deletion> deletions) {
        return deletions.stream()
                .mapToLong(deletion ->
                        deletion.key().bytes().length + (deletion.value() == null ? 0 : deletion.value().length))
                .sum();
    }

    private void scanSome() {
        SnapshotDeletes events = deletes == null ? open() : deletes;
        Lane lane = table.deltaLog().lane();
        for (long endNanos = lane.nanoTime() + STEP.toNanos();
                !hasScanned && !records.isFull() && lane.nanoTime() - endNanos < 0; ) {
            ConsumerRecords<byte[], byte[]> polled = requireNonNull(scan).next();
            if (polled == null) {
                scan.close();
                hasScanned = true;
            } else {
                polled.forEach(record -> note(record, events));
                noteProgress(polled);
            }
        }
    }

    private void noteProgress(ConsumerRecords<byte[], byte[]> polled) {
        for (TopicPartition partition : polled.partitions()) {
            if (partition.topic().equals(topic.name())) {
                offsetsScanned.put(
                        partition.partition(), polled.records(partition).get(0).offset());
            }
        }
        shareScanned = Math.min(1, (double) sum(offsetsScanned.values()) / Math.max(1, offsetsInAll));
    }

    private static long sum(Collection<Long> offsets) {
        return offsets.stream().mapToLong(Long::longValue).sum();
    }

    private SnapshotDeletes open() {
        SnapshotDeletes events = new SnapshotDeletes(table.deltaLog(), table.rowOptions(), cursor.nextVersion());
        deletes = events;
        offsetsInAll = sum(kafka.endOffsets(topic));
        if (unsentKey != null) {
            records.add(
                    new LastRecords.Key(Topics.partitionOf(unsentKey, topic.partitions()), unsentKey),
                    Long.MAX_VALUE,
                    false);
        }
        scan = Sequence.of(requireNonNull(cursor.convergence()).earlierTopics())
                .map(name -> kafka.topic(name).orElse(null))
                .flatMap(kafka::scan)
                .then(() -> kafka.scan(topic));
        return events;
    }

    private void note(ConsumerRecord<byte[], byte[]> record, SnapshotDeletes events) {
        byte[] key = record.key();
        if (key == null) {
            return;
        }
        boolean isHere = record.topic().equals(topic.name());
        int home = Topics.partitionOf(key, topic.partitions());
        int partition = isHere ? record.partition() : home;
        if (scope == Scope.OUTDATED_KEYS && partition == home && events.isCurrent(key)) {
            return;
        }
        boolean isOlder = !isHere || requireNonNull(cursor.convergence()).isOlder(partition, record.offset());
        records.add(
                new LastRecords.Key(partition, key),
                recordsScanned++,
                isOlder && table.name().equals(EventRecords.tableOf(record)));
    }

    private void letGo() {
        // Closing the lake interrupts this step, and a consumer fails to close on an interrupted thread.
        Thread.interrupted();
        records.close();
        if (scan != null) {
            scan.close();
        }
    }
}
