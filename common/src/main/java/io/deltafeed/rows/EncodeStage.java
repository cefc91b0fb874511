package io.deltafeed.rows;

import static java.util.Objects.requireNonNull;

import io.deltafeed.rows.encode.Changes;
import io.deltafeed.rows.pairing.SortedBlock;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.rows.read.ColumnBatch;
import io.deltafeed.runtime.Reservation;
import org.jspecify.annotations.Nullable;

/** Encodes one batch of columns, and sorts it if its version is paired. Rows that prove large take several steps. */
final class EncodeStage extends FileStage {
    /** @param sorted present if the version is paired */
    record Encoded(Changes changes, @Nullable SortedBlock sorted, Reservation memory) {}

    private final PlannedVersion version;
    private @Nullable ColumnBatch batch;
    private int nextRow;
    private @Nullable Encoded encoded;

    /** Takes over the batch's memory. */
    EncodeStage(StreamContext stream, PlannedVersion version, Split split, ColumnBatch batch, Reservation ofBatch) {
        super(stream, split);
        this.version = version;
        this.batch = batch;
        memory.absorb(ofBatch);
    }

    void advance() {
        if (isIdle() && encoded == null && batch != null) {
            start(stream.computing(), this::encode);
        }
    }

    /** It stays this stage's until it is {@link #taken}. */
    @Nullable
    Encoded encoded() {
        return isIdle() ? encoded : null;
    }

    void taken() {
        encoded = null;
    }

    boolean isFinished() {
        return isIdle() && encoded == null && batch == null;
    }

    @Override
    void letGo() {
        batch = null;
        if (encoded != null) {
            encoded.memory().close();
            encoded = null;
        }
    }

    private void encode() {
        ColumnBatch columns = requireNonNull(batch);
        Reservation ofChanges = stream.account.newReservation();
        try {
            Changes changes = version.encoderOf(split)
                    .encode(columns, nextRow, split.index(), 2 * stream.sizes.batchBytes(), stream.buffers, ofChanges);
            encoded = new Encoded(
                    changes, version.plan().isPaired() ? SortedBlock.of(changes, ofChanges) : null, ofChanges);
            nextRow += changes.size();
        } finally {
            if (encoded == null) {
                ofChanges.close();
            }
        }
        batch = nextRow < columns.rowCount() ? columns : null;
    }
}
