package io.deltafeed.rows.stages;

import static java.util.Objects.requireNonNull;

import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.encode.Changes;
import io.deltafeed.rows.pairing.SortedBlock;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.rows.read.ColumnBatch;
import io.deltafeed.runtime.Reservation;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies the policy to one batch of columns, encodes it, and sorts it or its keys if its version needs that. Rows that prove large take several steps. */
final class EncodeStage extends FileStage {
    /**
     * @param changes none if the policy keeps no row
     * @param sorted present if there are changes, and the version is paired or its keys are checked
     * @param reached the place in the version's files after these rows
     */
    record Encoded(
            Changes changes, @Nullable SortedBlock sorted, RowPosition reached, Stretch stretch, Reservation memory) {}

    private final PlannedVersion version;
    private final long fileRows;
    private @Nullable ColumnBatch batch;
    private int nextRow;
    private @Nullable Encoded encoded;

    /** Takes over the batch's memory. */
    EncodeStage(
            StreamContext stream,
            PlannedVersion version,
            Split split,
            long fileRows,
            ColumnBatch batch,
            Reservation ofBatch) {
        super(stream, split);
        this.fileRows = fileRows;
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
            Optional.ofNullable(encoded.sorted()).ifPresent(SortedBlock::discard);
            encoded = null;
        }
    }

    private void encode() {
        Binding binding = version.bindingOf(split);
        ColumnBatch columns = nextRow == 0 ? allowed(binding, requireNonNull(batch)) : requireNonNull(batch);
        Reservation ofChanges = stream.account.newReservation();
        try {
            Changes changes = columns.kept().length == 0
                    ? Changes.NONE
                    : binding.encoder()
                            .encode(
                                    columns,
                                    nextRow,
                                    split.index(),
                                    2 * stream.sizes.batchBytes(),
                                    stream.buffers,
                                    ofChanges);
            if (binding.pointers() != null) {
                binding.pointers().addTo(changes, columns, nextRow, split.file().path(), ofChanges);
            }
            nextRow += changes.size();
            batch = nextRow < columns.kept().length ? columns : null;
            long rowsDone = batch != null
                    ? changes.offset(changes.size() - 1)
                    : columns.rowIndexes()[columns.rowCount() - 1] + 1;

            encoded = new Encoded(
                    changes,
                    changes.size() == 0 ? null : sorted(changes, ofChanges),
                    new RowPosition(false, split.index(), rowsDone),
                    new Stretch(placeOf(changes.size() == 0 ? rowsDone : changes.offset(0) - 1), placeOf(rowsDone)),
                    ofChanges);
        } finally {
            if (encoded == null) {
                ofChanges.close();
            }
        }
    }

    private double placeOf(long row) {
        return split.bytesBefore() + (double) split.part().bytes() * row / fileRows;
    }

    private ColumnBatch allowed(Binding binding, ColumnBatch read) {
        ColumnBatch allowed = binding.policy().apply(read, memory);
        binding.losses().requireNone(read.columns(), allowed.kept());
        return allowed;
    }

    private @Nullable SortedBlock sorted(Changes changes, Reservation ofChanges) {
        if (version.plan().isPaired()) {
            return SortedBlock.of(changes, ofChanges);
        }
        if (!version.checksKeys()) {
            return null;
        }
        try (Reservation ofKeys = stream.account.newReservation()) {
            // Wrong keys show within a batch, and must not wait for the end of a large version.
            return SortedBlock.ofKeys(changes, ofKeys, () -> {
                throw version.duplicateKey();
            });
        }
    }
}
