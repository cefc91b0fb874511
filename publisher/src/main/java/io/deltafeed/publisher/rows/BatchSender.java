package io.deltafeed.publisher.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.table.Coverage;
import io.deltafeed.publisher.table.Cursor;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.runtime.RateLimit;
import org.jspecify.annotations.Nullable;

/** Writes one table's batches into the open transaction, as far as the limits allow, and keeps the cursor behind them. */
final class BatchSender {
    private final PublishedTable table;
    private final RowTransaction transaction;
    private final Slices slices;
    private final RateLimit.Sender rowLimit;
    private final RateLimit.Sender byteLimit;
    private final @Nullable ProgressWriter progress;
    private final RecordSender records;

    /** As the open transaction has it, which may not be committed yet. */
    private @Nullable Cursor cursor;

    private boolean isAtLimit;

    BatchSender(PublishedTable table, RowSink.Context context, RowTransaction transaction, @Nullable Cursor stored) {
        this.table = table;
        this.transaction = transaction;
        this.slices = context.slices();
        this.rowLimit =
                new RateLimit(table.rows().maxRowsPerSecond(), table.deltaLog().lane()::nanoTime).newSender();
        this.byteLimit = context.bytes().newSender();
        this.progress = ProgressWriter.of(table, transaction, stored);
        this.records = new RecordSender(table, transaction, progress);
        this.cursor = stored;
    }

    @Nullable
    Cursor cursor() {
        return cursor;
    }

    /** Gives a table whose cursor cannot be read one that only a move gets past. */
    Cursor standIn(long epoch) {
        cursor = cursor == null ? Cursor.lost(epoch) : cursor;
        return cursor;
    }

    /** Whether the limits allow a slice now. Ask only with a batch to send. */
    boolean mayStart() {
        return rowLimit.mayStart() && byteLimit.mayStart();
    }

    /** Sends the batch or its first part. Returns false if the table has had its share for now, or has failed. */
    boolean send(RowBatch batch, RowReader from) {
        try {
            if (batch.kind() instanceof RowBatch.OfVersion version) {
                return sendRecords(batch, version, from);
            } else if (batch.kind() instanceof RowBatch.Heartbeat heartbeat) {
                ProgressRecords.send(
                        ProgressRecords.heartbeat(table.config().name(), batch.version(), heartbeat.askedMillis()),
                        from.topics().progress().orElseThrow(),
                        transaction);
                return true;
            }
        } catch (DeltafeedException tooLarge) {
            from.fail(tooLarge);
            return false;
        }
        cursor = batch.to();
        if (progress != null) {
            progress.steppedTo(batch.to());
        }
        return true;
    }

    /** Whether it was a limit that ended the last {@link #send}. */
    boolean isAtLimit() {
        return isAtLimit;
    }

    /** Stores the cursor, and what else the records that were sent have changed. */
    void endSlice() {
        transaction.store(table.name(), requireNonNull(cursor).toJson());
        if (progress != null) {
            progress.store();
        } else {
            ProgressWriter.forget(table.name(), transaction);
        }
    }

    /** How many records have been sent since the last call. */
    long takeCount() {
        return records.takeCount();
    }

    private boolean sendRecords(RowBatch batch, RowBatch.OfVersion version, RowReader from) {
        Destinations topics = from.topics();
        Cursor before = requireNonNull(cursor);
        int tables = slices.tablesWithWork();
        if (progress != null) {
            progress.announce(batch.version(), version, topics.progress().orElseThrow());
        }
        transaction.writeFor(table.name(), topics.rows());
        boolean hasRejected = before.coverage() == Coverage.ROWS_REJECTED;
        int next = batch.start();
        try {
            while (next < batch.end() && (next == batch.start() || hasRoom(tables))) {
                hasRejected |= !records.send(batch, next, topics);
                next++;
                rowLimit.spend(1);
                byteLimit.spend(records.takeBytes());
            }
        } catch (DeltafeedException tooLarge) {
            advance(next == batch.start() ? before : batch.before(next, before).to(), hasRejected);
            throw tooLarge;
        }
        if (next < batch.end()) {
            advance(from.takeBack(next, before), hasRejected);
            return false;
        }
        advance(batch.to(), hasRejected);
        if (progress != null && batch.to().position() == null) {
            progress.end(
                    batch.version(),
                    version.commitMillis(),
                    before.snapshot() != null,
                    topics.progress().orElseThrow());
        }
        return hasRoom(tables);
    }

    private void advance(Cursor to, boolean hasRejected) {
        cursor = hasRejected ? to.after(Coverage.ROWS_REJECTED) : to;
    }

    private boolean hasRoom(int tables) {
        isAtLimit = rowLimit.room() <= 0 || byteLimit.room() <= 0;
        return !isAtLimit && !transaction.hasHadShare(tables);
    }
}
