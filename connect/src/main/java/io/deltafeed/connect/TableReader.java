package io.deltafeed.connect;

import static java.util.Objects.requireNonNull;

import io.deltafeed.catalog.Whereabouts;
import io.deltafeed.config.TableConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Start;
import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.rows.StreamPosition;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns one table's stream into records, each with the offset that resumes right behind it. One thread at a time, except
 * where a method says otherwise.
 */
final class TableReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TableReader.class);

    private final DeltaTable log;
    private final String name;
    private final Settings settings;
    private final Start from;
    private final Offset.Terms terms;
    private final TableRecords records;

    private final RowStream stream;

    /** The offset of the last record that was given out, or else the stored one. */
    private Map<String, ?> offset;

    /** Where the stream stands after the last event that was given out. It is null until the start has been found. */
    private @Nullable Offset reached;

    private boolean needsHeartbeat;
    private boolean awaitsStoring;
    private @Nullable EventBatch batch;
    private int nextInBatch;

    /** The latest event waits until it is known whether it ends its version, so that its offset can say so. */
    private TableRecords.@Nullable Event held;

    private @Nullable StreamPosition afterHeld;
    private volatile @Nullable String stop;
    private @Nullable ErrorCode lastFault;

    /** Returns at once, and never fails: a table that cannot start stops. */
    TableReader(TableConfig table, DeltaTable log, Settings settings, FirstStart first, Map<String, ?> stored) {
        RowOptions options = settings.optionsOf(table);
        this.log = log;
        this.name = table.name().table();
        this.settings = settings;
        this.from = table.publish().orElseThrow().from();
        this.terms = Offset.Terms.of(settings.topics().of(name), options);
        this.records = new TableRecords(settings, options);
        this.offset = stored;
        this.stream = RowStream.follow(log, options, () -> {
            settings.topics().requireUsable(options);
            return Offset.Stored.parse(stored).positionIn(log, options, terms.topic(), () -> first.startOf(log, from));
        });
    }

    String name() {
        return name;
    }

    boolean reads(DeltaTable table) {
        return log.equals(table);
    }

    /** Where another reader of this table goes on. */
    Map<String, ?> offset() {
        return offset;
    }

    /** The action runs, on any thread, whenever {@link #giveOut} may have something to do. It must not block. */
    void whenReady(Runnable action) {
        stream.whenReady(action);
    }

    /** Why the table has stopped, with its remedy. Any thread may ask. */
    Optional<String> stop() {
        return Optional.ofNullable(stop);
    }

    /** The transient fault that is being retried. Any thread may ask. */
    Optional<String> fault() {
        return stream.retrying().filter(unused -> stop == null).map(fault -> fault.code() + ": " + fault.getMessage());
    }

    /** Whether it sends nothing until Connect has stored its start. */
    boolean awaitsStoring() {
        return awaitsStoring;
    }

    /** Takes the offset that Connect has stored now. */
    void noteStored(Map<String, ?> stored) {
        awaitsStoring &= !Offset.Stored.parse(stored).reached().equals(Optional.ofNullable(reached));
    }

    /** Gives out up to one batch. Returns whether there may be more at once. */
    boolean giveOut(Outbox out) {
        if (stop != null || awaitsStoring) {
            return false;
        }
        try {
            EventBatch next = batch != null ? batch : stream.poll(Duration.ZERO);
            if (next == null) {
                rest(out);
            } else if (next.size() > 0) {
                giveEvents(next, out);
            } else {
                next.close();
                reach(next.end(), out);
            }
            return next != null;
        } catch (DeltafeedException failure) {
            release(out);
            close();
            stop = Remedies.explain(Whereabouts.addTo(failure, log), settings, name);
            LOG.error("The table {} has stopped. {}", name, stop);
            return false;
        }
    }

    /** Adds its stop to its offset, where whoever reads the connector's offsets sees it. */
    void announceStop(Outbox out) {
        if (stop != null && !stop.equals(offset.get(Offset.STOPPED))) {
            Map<String, Object> marked = new HashMap<>(offset);
            marked.put(Offset.STOPPED, stop);
            give(records.heartbeat(marked), out);
        }
    }

    @Override
    public void close() {
        stream.close();
        closeBatch();
    }

    private void giveEvents(EventBatch events, Outbox out) {
        batch = events;
        while (nextInBatch < events.size() && out.hasRoom()) {
            release(out);
            held = records.read(events, nextInBatch);
            afterHeld = events.positionAfter(nextInBatch++);
        }
        if (nextInBatch == events.size()) {
            closeBatch();
        }
    }

    /** Takes the start, or the end of a version. */
    private void reach(StreamPosition position, Outbox out) {
        if (reached == null) {
            begin(position, out);
        } else if (held != null) {
            afterHeld = position;
            release(out);
        } else {
            reached = new Offset(position, false, reached.terms() == null ? null : terms);
            needsHeartbeat = true;
        }
    }

    /**
     * A start that would be found elsewhere after a crash is stored before any event is sent. Otherwise {@code latest} could
     * skip versions, and a second snapshot would leave the rows that were deleted since the first. That holds with exactly once too,
     * which a standalone worker accepts and does not give.
     */
    private void begin(StreamPosition start, Outbox out) {
        Offset.Stored stored = Offset.Stored.parse(offset);
        reached = stored.reached().orElseGet(() -> new Offset(start, false, null));
        needsHeartbeat = offset.containsKey(Offset.STOPPED);
        awaitsStoring =
                stored.reached().isEmpty() && (stored.start().orElse(from) == Start.LATEST || start.snapshot() != null);
        LOG.info(
                "The table {} goes on with {} {}{}",
                name,
                start.snapshot() != null ? "the snapshot of version" : "version",
                start.nextVersion(),
                awaitsStoring
                        ? ", once a record in " + settings.topics().heartbeats() + " has stored that offset"
                        : "");
        if (awaitsStoring) {
            give(records.heartbeat(reached.asMap()), out);
        }
    }

    private void rest(Outbox out) {
        // While the stream is still reading, an event may come that moves the offset.
        if (needsHeartbeat && reached != null && stream.lastVersion() < 0) {
            give(records.heartbeat(reached.asMap()), out);
        }
        ErrorCode fault = stream.retrying().map(DeltafeedException::code).orElse(null);
        if (fault != null && fault != lastFault) {
            LOG.warn("The table {} is being tried again. {}", name, fault().orElse(""));
        }
        lastFault = fault;
    }

    /** A task may stop between a delete and its tombstone, so the delete's offset lies before it, and says that it was sent. */
    private void release(Outbox out) {
        TableRecords.Event event = held;
        if (event == null) {
            return;
        }
        Offset before = requireNonNull(reached);
        Offset after = new Offset(requireNonNull(afterHeld), false, terms);
        if (event.packed().endsKey() && !before.isTombstoneDue()) {
            give(records.record(event, new Offset(before.position(), true, terms)), out);
        }
        give(event.packed().endsKey() ? records.tombstone(event, after) : records.record(event, after), out);
        reached = after;
        held = null;
    }

    private void give(SourceRecord record, Outbox out) {
        out.add(record);
        offset = record.sourceOffset();
        needsHeartbeat = false;
    }

    private void closeBatch() {
        if (batch != null) {
            batch.close();
        }
        batch = null;
        nextInBatch = 0;
    }
}
